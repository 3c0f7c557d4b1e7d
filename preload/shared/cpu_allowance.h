/* The CPUs that a process was given, and those that it was meant to use. 0 stands for unknown.
 * This is part of the record's header, so it cannot grow. */
#ifndef TACHO_SHARED_CPU_ALLOWANCE_H
#define TACHO_SHARED_CPU_ALLOWANCE_H

#include <stdint.h>

enum { CPU_MASK_WORDS = 16, CPU_MASK_BITS = 64 * CPU_MASK_WORDS };

struct cpu_allowance {
    uint64_t mask[CPU_MASK_WORDS];       /* its affinity at the start, modulo CPU_MASK_BITS */
    uint32_t allowed;                    /* how many CPUs that affinity has */
    uint32_t online;                     /* how many the machine has; set at the end */
    uint32_t asked;                      /* the threads that its environment asks for */
    uint32_t allocated;                  /* the CPUs that its batch job has on this host */
    char asked_by[32], allocated_by[32]; /* the variables that say so */
};

#endif
