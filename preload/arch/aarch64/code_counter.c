#include "arch/code_counter.h"

const char *code_counter_start(uint64_t *counter)
{
    (void)counter;
    return "rewriting code is x86-64 only";
}

struct sighting code_counter_observe(uintptr_t pc)
{
    return (struct sighting){ .pc = pc };
}
