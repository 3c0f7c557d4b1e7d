/* What every architecture provides. */
#ifndef TACHO_ARCH_CPU_H
#define TACHO_ARCH_CPU_H

#include "abi/record.h"

#include <ucontext.h>

/* The TSC, or its like. */
static inline uint64_t cpu_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

/* Call once, before the rest. Returns the ELF machine number. */
uint32_t cpu_initialise(void);

void cpu_describe(struct record_cpu *cpu);

/* Times a chain of dependent instructions on the calling core. Returns core cycles per tick as a
 * fixed-point ratio, or 0 if the measurement was disturbed. */
uint64_t cpu_probe_clock(void);

/* Runs a function on another stack with default floating-point settings, and keeps every vector
 * register as it was. */
void cpu_call_isolated(void *stack_top, void (*function)(void *), void *argument);

/* Where a signal handler returns to. */
void cpu_signal_return(void);

uintptr_t cpu_context_pc(const ucontext_t *context);
uintptr_t cpu_context_sp(const ucontext_t *context);

#endif
