/* How many double-precision FLOPs one core of each known CPU can do in a cycle. */
#ifndef TACHO_REPORT_PHASES_PEAKS_H
#define TACHO_REPORT_PHASES_PEAKS_H

#include "read/cpu_identity.h"

/* Both are NAN for an unknown CPU. */
struct peak {
    double usual; /* the figure that vendors quote: with FMA pipes, theirs alone */
    double most;  /* with the add pipes that some cores have beside those */
};

/* pmu is libpfm's name for the core, or empty. */
struct peak peak_of(const char *pmu, const struct cpu_identity *cpu);

#endif
