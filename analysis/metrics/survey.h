/* The first look at the record files: which can be used, and what the run as a whole was. */
#ifndef TACHO_METRICS_SURVEY_H
#define TACHO_METRICS_SURVEY_H

#include "metrics/findings.h"
#include "metrics/surveyed_record.h"
#include "metrics/window.h"
#include "read/inputs.h"

struct survey {
    LIST(struct surveyed_record) records; /* in order of their start */
    uint64_t origin_unix_ns;
    double length_s, busiest_thread_s;
    size_t threads, hosts, ranks, runs;
    struct window common; /* while every rank was running */
    bool flop_counters_are_dead;
};

/* Names the damaged files in findings. With only_run set, other runs' records are left out. */
void survey_take(struct survey *survey, const struct inputs *inputs, const char *only_run,
                 finding_list *findings, void (*progress)(void *), void *context);

void survey_free(struct survey *survey);

#endif
