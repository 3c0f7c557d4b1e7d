/* Gives each thread's sleep its places.
 *
 * The record lists the calls in which it slept. The rest of its sleep was in a page fault that read
 * a page, or else wherever another thread last found it, or else nobody knows where. */
#ifndef TACHO_TIMELINE_SLEEPS_H
#define TACHO_TIMELINE_SLEEPS_H

#include "timeline/history.h"

/* Before any stretches overlap. */
void sleeps_list(struct history *history);

/* The kind of a wait that the record has, as its stack shows it. */
enum wait_kind sleeps_kind_of(const struct recording *recording, const struct recorded_wait *wait);

/* Whether it lasts while others work for the thread, or have no work for it. */
bool sleep_hands_over(const struct sleep *sleep);

#endif
