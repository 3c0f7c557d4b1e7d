#include "counting/policy.h"

#include "environment/settings.h"

enum { QUICK_US = 2000, BRIEF_SAMPLES = 6, QUICK_SAMPLES = 128 };
enum { EASED_US = 8000, EASED_SAMPLES = 192 };
enum { WAKE_SAMPLES = 16, MOST_WAKES = 4 };

/* The more has been found, the more is likely to be left. So this many earn a full search.
 * Even a short one has the samples by which a report trusts that nothing large was missed. */
enum { MANY_FINDS = 4, LEAST_QUICK_SAMPLES = 88 };
static _Atomic int finds;

static _Atomic int quick_samples_left, eased_samples_left;

/* For searching. Each ordinary sample earns one, so a program in which finds never end does not pay
 * for a search that never does. */
enum { MOST_SAMPLES = QUICK_SAMPLES + EASED_SAMPLES, LEAST_SAMPLES = 2 };
static _Atomic int samples_in_hand = MOST_SAMPLES;

static _Atomic bool is_in_a_hurry;

/* False if that changed nothing. */
static bool search_for_at_least(int samples)
{
    if (settings.interval_was_given || quick_samples_left >= samples)
        return false;
    quick_samples_left = samples;
    return true;
}

void policy_search_briefly(void)
{
    search_for_at_least(BRIEF_SAMPLES);
}

void policy_search_after_find(void)
{
    if (settings.interval_was_given)
        return;
    int found = finds < MANY_FINDS ? ++finds : MANY_FINDS;
    quick_samples_left = found < MANY_FINDS ? LEAST_QUICK_SAMPLES : QUICK_SAMPLES;
    eased_samples_left = EASED_SAMPLES * found * found / (MANY_FINDS * MANY_FINDS);
    if (samples_in_hand < LEAST_SAMPLES)
        samples_in_hand = LEAST_SAMPLES;
}

void policy_search_after_wake(void)
{
    static _Atomic int wakes;
    if (wakes < MOST_WAKES && search_for_at_least(WAKE_SAMPLES))
        wakes++;
}

void policy_set_hurry(bool hurries)
{
    is_in_a_hurry = hurries && !settings.interval_was_given;
}

static bool take_one(_Atomic int *left)
{
    return *left > 0 && (*left)-- > 0;
}

uint32_t policy_first_period_us(void)
{
    return quick_samples_left > 0 ? QUICK_US : 0;
}

uint32_t policy_next_period_us(void)
{
    uint32_t period_us = take_one(&quick_samples_left)   ? QUICK_US
                         : take_one(&eased_samples_left) ? EASED_US
                                                         : 0;
    if (period_us && !take_one(&samples_in_hand)) {
        period_us = 0;
        quick_samples_left = 0;
        eased_samples_left = 0;
    }
    if (!period_us && samples_in_hand < MOST_SAMPLES)
        samples_in_hand++;
    return is_in_a_hurry ? QUICK_US : period_us;
}
