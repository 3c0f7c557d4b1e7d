/* What one core of each known CPU can do in a cycle. */
#ifndef TACHO_MODEL_CORES_H
#define TACHO_MODEL_CORES_H

#include "read/cpu_identity.h"
#include "shared/vocabulary.h"

/* In double-precision FLOPs. Both are NAN for an unknown CPU. */
struct peak {
    double usual; /* the figure that vendors quote: with FMA pipes, theirs alone */
    double most;  /* with the add pipes that some cores have beside those */
};

/* pmu is libpfm's name for the core, or empty. */
struct peak peak_of(const char *pmu, const struct cpu_identity *cpu);

#define ROOT_OVER_DIVISION 1.5 /* in its latency, and in its time in the divider */
#define PIPES_OF_A_KIND 2      /* that add, and that multiply */

/* Round figures, for double precision. Rates are for a cycle, and the rest in cycles. */
struct core_timing {
    double slots, loads, stores, loaded_bytes, stored_bytes, vector_pipes;
    double passes_for_512_bits;
    double add_latency, multiply_latency, fma_latency, divide_latency;
    double divide_cycles[FLOP_WIDTHS];
    double misprediction;
    double own_cache_bytes;           /* the second level, which no other core takes from */
    double cache_bytes, memory_bytes; /* the most that it loads and stores, with data there */
    bool stalls_on_denormals;
};

/* An x86-64 core that is not known is taken to be like its vendor's newest. */
const struct core_timing *core_timing_of(const struct cpu_identity *cpu);

#endif
