/* Which events to count on which CPU. PAPI's presets are missing on recent CPUs and each sees
 * one precision only, so they serve only where no family matches. */
#ifndef TACHO_COUNTERS_FAMILIES_H
#define TACHO_COUNTERS_FAMILIES_H

#include <stdint.h>

enum { MAX_SPELLINGS = 3 };

struct flop_event {
    const char *spellings[MAX_SPELLINGS]; /* libpfm accepts different ones for different cores */
    uint16_t weight;                      /* 0 ends a list */
    const char *arithmetic;               /* what goes uncounted without it */
};

struct family {
    const char *pmus; /* libpfm's names, each between spaces */
    const char *cycles, *ref_cycles, *instructions;
    const struct flop_event *flops; /* the most telling first; NULL where the CPU has none */
    const char *flops_caveat;
};

/* Never NULL. */
const struct family *family_of(const char *pmu);

#endif
