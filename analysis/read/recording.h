/* One record file, checked and indexed. */
#ifndef TACHO_READ_RECORDING_H
#define TACHO_READ_RECORDING_H

#include "abi/record.h"
#include "util/list.h"

#include <stdbool.h>

struct thread_log {
    const struct record_thread *totals;
    LIST(const struct record_sample *) samples; /* in order; no count ever falls */
    LIST(const struct record_call *) calls;
    LIST(const struct record_credit *) credits;
};

struct note {
    enum note_code code;
    int number;
    const char *subject, *reason;
};

/* Every string is terminated, and every region id names a region. */
struct recording {
    struct record_header *header; /* the start of the file's bytes, which the rest points into */
    double ticks_per_ns;          /* 0 if the process ended before that could be known */
    uint64_t end_ns;              /* the latest time in it */
    const struct record_event *events[RECORD_MAX_EVENTS];
    LIST(struct thread_log) threads;
    LIST(struct note) notes;
    LIST(const struct record_region *) regions; /* by id, with NULL for ids that were not used */
    LIST(const struct record_module *) modules;
};

void recording_free(struct recording *recording);

#endif
