/* Brings a thread's cumulative reading up to date. */
#ifndef TACHO_SAMPLING_METER_H
#define TACHO_SAMPLING_METER_H

#include "sampling/thread_state.h"

enum probing { PROBE_NEVER, PROBE_IF_STALE, PROBE_ALWAYS };

struct record_time meter_now(void);

/* The kernel's clock for the CPU time of a thread of this process. */
int meter_cpu_clock(uint32_t tid);

/* The same for the ticks that found it in user mode. */
int meter_user_clock(uint32_t tid);

/* On the thread itself: attaches its counters and makes this moment its zero. */
void meter_start(struct thread *thread, bool is_new);

/* With the thread's lock held. Only the thread itself can probe. False if the thread cannot be
 * read from here, as in a vfork child or once it has ended. */
bool meter_update(struct thread *thread, enum probing probing);

/* With the thread's lock, from another thread, where a turn ends: collects what its code has
 * counted, for its next reading. */
void meter_collect_counts(struct thread *thread);

/* In a sample, after meter_update. Where counters are too few, this lets them follow the arithmetic
 * in the sampled code. Returns flags for the sample. */
uint16_t meter_follow_code(struct thread *thread, const uint8_t *code);

/* The FLOPs in the thread's running sums that no BLAS call accounts for. It is quick, and needs no
 * lock on the thread itself. */
uint64_t meter_summed_flops(const struct thread *thread);

void meter_stop(struct thread *thread);

/* The number of words in a reading. */
unsigned meter_words(void);

#endif
