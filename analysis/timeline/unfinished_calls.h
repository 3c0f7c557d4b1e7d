/* Calls that never returned, as when a job meets its time limit.
 *
 * A BLAS call's arguments say how many FLOPs all of it has, but not how far it came. It is taken to
 * have run at the rate of the thread's finished calls of that routine. */
#ifndef TACHO_TIMELINE_UNFINISHED_CALLS_H
#define TACHO_TIMELINE_UNFINISHED_CALLS_H

#include "timeline/history.h"

/* Up to the end of its thread or its process. Empty if all of the credit's calls returned. */
struct window unfinished_call_window(const struct history *history,
                                     const struct thread_history *thread,
                                     const struct credit *credit);

/* The estimate, or 0 if there is none. */
double unfinished_call_flops(const struct history *history, const struct thread_history *thread,
                             const struct credit *credit);

#endif
