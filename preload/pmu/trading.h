/* Which FLOP events a thread should count, where it cannot count them all.
 *
 * Each sample in arithmetic votes for the events that count its kinds, and old votes fade. An event
 * with no counter takes that of the idlest one once it has twice the votes. The margin keeps a
 * program that uses more kinds than there are counters from trading in every sample. */
#ifndef TACHO_PMU_TRADING_H
#define TACHO_PMU_TRADING_H

#include "shared/record.h"

struct trading_votes {
    uint16_t of[RECORD_MAX_EVENTS];
};

/* Takes the vote of a sample in these kinds of arithmetic. counts are the thread's, for each event.
 * Returns 0, or the bits of two events: an open one to close, and another to open. */
uint32_t trading_decide(struct trading_votes *votes, uint32_t open_events, const uint64_t *counts,
                        unsigned kinds);

#endif
