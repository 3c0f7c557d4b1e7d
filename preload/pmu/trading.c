#include "pmu/trading.h"

#include "pmu/selection.h"

enum { VOTE = 1024, FADING_SAMPLES = 32, MARGIN = 2 };

static bool is_idler(const struct trading_votes *votes, const uint64_t *counts, int event, int than)
{
    if (votes->of[event] != votes->of[than])
        return votes->of[event] < votes->of[than];
    return counts[event] <= counts[than];
}

uint32_t trading_decide(struct trading_votes *votes, uint32_t open_events, const uint64_t *counts,
                        unsigned kinds)
{
    int wanted = -1, idlest = -1;
    if (!kinds)
        return 0;
    for (unsigned i = 0; i < selection.count; i++)
        votes->of[i] = (uint16_t)(votes->of[i] - votes->of[i] / FADING_SAMPLES +
                                  (selection.kinds[i] & kinds ? VOTE : 0));
    for (int i = 0; i < (int)selection.count; i++) {
        bool is_open = open_events >> i & 1, is_used = selection.kinds[i] & kinds;
        if (is_used && !is_open && (wanted < 0 || votes->of[i] > votes->of[wanted]))
            wanted = i;
        if (selection.kinds[i] && is_open && !is_used &&
            (idlest < 0 || is_idler(votes, counts, i, idlest)))
            idlest = i;
    }
    if (wanted < 0 || idlest < 0 || votes->of[wanted] <= MARGIN * votes->of[idlest])
        return 0;
    return 1U << wanted | 1U << idlest;
}
