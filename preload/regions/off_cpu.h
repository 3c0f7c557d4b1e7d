/* Finds the part of a thread's hooked calls for which it did not run: asleep, or waiting for a CPU.
 * What remains of their length is the thread's own CPU time in them.
 *
 * Reading the thread's CPU clock takes a system call. So an entry or a return reads it only if the
 * previous reading is older than some interval, and a long absence shows at the very next one. The
 * interval doubles with each reading that finds no absence, and falls back to its least when one
 * does, so that a thread's frequent short absences are charged to the right calls. */
#ifndef TACHO_REGIONS_OFF_CPU_H
#define TACHO_REGIONS_OFF_CPU_H

#include "cpu/cpu.h"
#include "regions/call_state.h"

/* For the two functions below. Returns the ticks at which it took the time. */
uint64_t off_cpu_read(struct thread *thread, bool is_entry);

/* Before a call's frame is pushed. Returns the ticks at which the call is to start. */
static inline uint64_t off_cpu_at_entry(struct thread *thread)
{
    uint64_t now = cpu_ticks();
    return now < calls_of(thread)->off_cpu.due_ticks ? now : off_cpu_read(thread, true);
}

/* Before a call's frame is popped. Returns the ticks at which the call is to end. */
static inline uint64_t off_cpu_at_return(struct thread *thread)
{
    uint64_t now = cpu_ticks();
    return now < calls_of(thread)->off_cpu.due_ticks ? now : off_cpu_read(thread, false);
}

#endif
