/* What the scheduler did to a thread: where it ran, how often it was switched, how long it waited,
 * and what the kernel did for it.
 *
 * Opening a file takes the lowest free descriptor for a moment, which another thread could notice.
 * So its samples use no files, and /proc is read only at the end. */
#ifndef TACHO_SAMPLING_SCHEDULING_H
#define TACHO_SAMPLING_SCHEDULING_H

#include "sampling/thread_state.h"

/* has_history: the kernel's totals for this thread did not begin at zero just now. Returns
 * whether that history is long enough to matter. */
bool scheduling_start(struct thread *thread, bool has_history);

/* On the thread itself, after meter_update. */
void scheduling_sample(struct thread *thread);

/* From any thread. Replaces the bounds that samples gave with the kernel's totals. */
void scheduling_finish(struct thread *thread);

#endif
