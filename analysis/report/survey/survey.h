/* The first look at the record files: which can be used, and what the run as a whole was. */
#ifndef TACHO_REPORT_SURVEY_SURVEY_H
#define TACHO_REPORT_SURVEY_SURVEY_H

#include "model/finding.h"
#include "read/inputs.h"
#include "report/survey/child_ledger.h"
#include "report/survey/surveyed_record.h"
#include "timeline/window.h"

enum { MAX_NAMED_DAMAGE = 100 };

struct survey {
    LIST(struct surveyed_record) records; /* in order of their start */
    uint64_t origin_unix_ns;
    double length_s;
    size_t threads, hosts, ranks, missing_ranks, runs;
    size_t most_samples;  /* that one thread kept */
    struct window common; /* while every rank was running */
    struct unexplained_time unexplained;
    bool flop_counters_are_stuck;
};

/* only_run names a run, or a series, a batch job or an array with all its runs. NULL wants all. */
bool survey_wants(const struct process_facts *facts, const char *only_run);

/* Names the damaged files in findings. With only_run set, other runs' records are left out. */
void survey_take(struct survey *survey, const struct inputs *inputs, const char *only_run,
                 finding_list *findings, void (*progress)(void *), void *context);

/* Only the records, in no order, and with no more than their headers say. */
void survey_take_headers(struct survey *survey, const struct inputs *inputs, const char *only_run);

/* Adds a finding if there are more damaged files than are named. */
void survey_count_more_damage(size_t damaged, finding_list *findings);

void survey_free(struct survey *survey);

/* Adds the finding on children that left no record. It judges the whole run, whatever the window.
 */
void survey_report_unrecorded(const struct survey *survey, finding_list *findings);

/* Looks for records that went to the temporary directory for want of access to the output. */
void survey_seek_fallbacks(const struct survey *survey, const struct inputs *inputs,
                           finding_list *findings);

#endif
