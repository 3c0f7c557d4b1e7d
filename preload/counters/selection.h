/* The events that every thread of this process counts. */
#ifndef TACHO_COUNTERS_SELECTION_H
#define TACHO_COUNTERS_SELECTION_H

#include "abi/record.h"

#include <stdbool.h>

struct selection {
    unsigned count;
    int codes[RECORD_MAX_EVENTS];
    uint32_t fastest[RECORD_MAX_EVENTS]; /* counts per nanosecond that no core reaches; 0: any */
    bool has_flops;
    int user_only_cycles; /* the cycle event if it leaves out system time and has no reference
                             event beside it, else -1 */
};

extern struct selection selection;

/* Fits in as many events as the machine has counters for: clock, FLOPs, instructions, then the
 * list of extras. Writes the events, and the reason for each one missing, to the record. */
void selection_make(const char *papi_file, bool want_flops, const char *extras);

#endif
