/* What happens each time a thread's timer fires. */
#ifndef TACHO_RUNTIME_SAMPLER_H
#define TACHO_RUNTIME_SAMPLER_H

#include <stdint.h>

/* observer, if not NULL, is shown each sample's address, on the work stack. */
void sampler_start(void (*observer)(uintptr_t pc));

#endif
