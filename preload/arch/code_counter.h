/* --flops code: counts the arithmetic of the code that samples land in, by rewriting it.
 * arch/x86_64/code_counter.c explains the mechanism. Other architectures refuse. */
#ifndef TACHO_ARCH_CODE_COUNTER_H
#define TACHO_ARCH_CODE_COUNTER_H

#include <stdint.h>

struct sighting {
    uintptr_t pc;   /* in the program's own code, even if the thread was in our copy of it */
    uint16_t flags; /* enum sample_flag */
};

/* Counted code will add to this initial-exec thread-local variable. Returns NULL or why not. */
const char *code_counter_start(uint64_t *counter);

/* From a sample, with signals blocked: says whether the code there was being counted, and starts
 * counting it if not. */
struct sighting code_counter_observe(uintptr_t pc);

#endif
