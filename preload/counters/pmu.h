/* What the kernel allows, found without the cost of loading PAPI. */
#ifndef TACHO_COUNTERS_PMU_H
#define TACHO_COUNTERS_PMU_H

#include <stdbool.h>

/* 0 if this thread can have a cycle counter, else the errno. */
int pmu_open_error(bool with_kernel_mode);

/* Adds the modifiers without which an event that happens in the kernel would count nothing. */
void pmu_qualify_event(const char *name, char *qualified, unsigned size);

#endif
