/* Which events to count on which CPU. PAPI's presets are missing on recent CPUs and each sees
 * one precision only, so they serve only where no family matches. */
#ifndef TACHO_PMU_FAMILIES_H
#define TACHO_PMU_FAMILIES_H

#include "shared/vocabulary.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_SPELLINGS = 3, MAX_FLOP_EVENTS = 6 };

struct flop_event {
    const char *spellings[MAX_SPELLINGS]; /* libpfm accepts different ones for different cores */
    uint16_t weight;                      /* 0 ends a list */
    unsigned kinds;         /* of enum arithmetic_kind: what goes uncounted without it */
    const char *arithmetic; /* the same, in words */
};

struct family {
    const char *pmus; /* libpfm's names, each between spaces */
    const char *cycles, *ref_cycles, *instructions;
    const struct flop_event *flops; /* the most telling first; NULL where the CPU has none */
    const char *flops_caveat;
    bool needs_merged_counters; /* for its FLOP event */
};

/* Never NULL. */
const struct family *family_of(const char *pmu);

/* The FLOPs in each count, on a CPU whose SVE vectors have this length, or 0. */
uint16_t flop_event_weight(const struct flop_event *event, unsigned scalable_bits);

#endif
