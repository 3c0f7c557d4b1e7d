/* How often to look for new code.
 *
 * Code goes uncounted until a sample finds it. So at the start, and for a while after each find, we
 * search: samples come at every tick of the kernel, and then at every other tick. */
#ifndef TACHO_COUNTING_POLICY_H
#define TACHO_COUNTING_POLICY_H

#include <stdbool.h>
#include <stdint.h>

/* These bring the next samples, of whichever threads, sooner. They do nothing if the user chose the
 * interval. After a few finds, the second goes on long enough to meet nearly every loop that takes
 * 1% of the time. */
void policy_search_briefly(void);
void policy_search_after_find(void);

/* A worker that slept long has been given new work, which the first few times may be new code. */
void policy_search_after_wake(void);

/* Samples come at every tick while this holds, unless the user chose the interval. */
void policy_set_hurry(bool hurries);

/* The period for a new thread's first sample, and for any thread's next; 0 outside a search. */
uint32_t policy_first_period_us(void);
uint32_t policy_next_period_us(void);

#endif
