/* The events that every thread of this process counts. */
#ifndef TACHO_PMU_SELECTION_H
#define TACHO_PMU_SELECTION_H

#include "pmu/group.h"
#include "shared/record.h"

#include <stdbool.h>

struct selection {
    unsigned count;
    const struct group_event *generic;   /* the events, where PAPI cannot be used; else NULL */
    int codes[RECORD_MAX_EVENTS];        /* PAPI's */
    uint32_t fastest[RECORD_MAX_EVENTS]; /* counts per nanosecond that no core reaches; 0: any */
    unsigned kinds[RECORD_MAX_EVENTS];   /* of enum arithmetic_kind: those that each counts */
    unsigned flop_kinds;                 /* those that a thread begins by counting */
    uint32_t standby_events; /* a bit for each FLOP event that can only trade for a counter */
    int user_only_cycles;    /* the cycle event if it leaves out system time and has no reference
                                event beside it, else -1 */
};

extern struct selection selection;

/* Fits in as many events as the machine has counters for: clock, FLOPs, instructions, then the
 * list of extras. Writes the events, and the reason for each one missing, to the record. */
void selection_make(const char *papi_file, bool want_flops, const char *extras);

/* Notes the FLOP events that did not fit, for when nothing else counts their arithmetic. If samples
 * can show which of them a thread needs, they are added to the selection, on standby. */
void selection_handle_missing_flops(void);

/* The kinds of arithmetic that these events, a bit for each, count. */
unsigned selection_kinds_of(uint32_t events);

#endif
