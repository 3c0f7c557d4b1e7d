/* What is kept of a usable record file between one reading of it and the next. */
#ifndef TACHO_REPORT_SURVEY_SURVEYED_RECORD_H
#define TACHO_REPORT_SURVEY_SURVEYED_RECORD_H

#include "read/inputs.h"

struct surveyed_record {
    const struct input *input;
    char *host, *program, *run, *launch, *job; /* the last is empty outside a batch job */
    char *array; /* the job as the scheduler shows it, without an index or a server */
    uint32_t pid, parent_pid, launch_size;
    uint64_t start_unix_ns, length_ns, checksum;
    int64_t clock_lead_ns; /* of its host over the report's clock; taken off start_unix_ns */
    double cpu_s;
    int rank;
    bool is_wrapper, is_launcher, is_rank, has_stuck_flop_counters;
    bool starts_ranks; /* it is a launcher, and they should have records */
};

#endif
