/* Brings a thread's cumulative reading up to date. */
#ifndef TACHO_RUNTIME_METER_H
#define TACHO_RUNTIME_METER_H

#include "runtime/thread_state.h"

/* What counted code has added up on this thread. */
extern _Thread_local uint64_t thread_code_flops;

enum probing { PROBE_NEVER, PROBE_IF_STALE, PROBE_ALWAYS };

struct record_time meter_now(void);

/* The kernel's clock for the CPU time of a thread of this process. */
int meter_cpu_clock(uint32_t tid);

/* On the thread itself: attaches its counters and makes this moment its zero. */
void meter_start(struct thread *thread, bool is_new);

/* With the thread's lock held. Only the thread itself can probe. False if the thread cannot be
 * read from here, as in a vfork child. */
bool meter_update(struct thread *thread, enum probing probing);

void meter_stop(struct thread *thread);

/* The number of words in a reading. */
unsigned meter_words(void);

#endif
