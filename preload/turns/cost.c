#include "turns/cost.h"

#include "base/ratio.h"

enum { KEPT = 15, LEAST_FOR_A_SPREAD = 3, LEAST_TO_TRUST_A_LOW_COST = 4 };
enum { LEAST_PROGRESS = 12, DENSE_PROGRESS = 200, LOWEST_FACTOR = -3, HIGHEST_FACTOR = 3 };

#define PERCENT(number) ((int64_t)(number)*RATIO_ONE / 100)

/* Each is a measured cost over the guessed one. */
static int64_t factors[KEPT];
static unsigned kept_count;
static bool has_open_observation;

/* Where the work varies from one sample to the next, so does its speed between the turns. A few
 * such measurements could be far off, so the median then takes in some of the middle of what is
 * likely. */
enum { PRIORS = 2, PRIOR_FACTOR = RATIO_ONE / 2 };

static _Atomic unsigned known;
static _Atomic int64_t median_factor = RATIO_ONE, spread;

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

static int64_t size_of(int64_t value)
{
    return value < 0 ? -value : value;
}

static int64_t median(int64_t *values, unsigned count)
{
    for (unsigned i = 1; i < count; i++)
        for (unsigned j = i; j && values[j - 1] > values[j]; j--) {
            int64_t larger = values[j - 1];
            values[j - 1] = values[j];
            values[j] = larger;
        }
    return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

static int64_t guessed_share(const struct turn_sums *sums)
{
    return (int64_t)ratio_of(sums->guessed_ns, sums->cpu_ns);
}

bool cost_has_enough_progress(const struct turn_sums *sums)
{
    return sums->progress >= LEAST_PROGRESS;
}

void cost_observe(const struct turn_sums *counted, const struct turn_sums *bare, bool is_even)
{
    int64_t values[KEPT + PRIORS], guess = guessed_share(counted) - guessed_share(bare);
    if (!cost_has_enough_progress(counted) || !cost_has_enough_progress(bare) || guess < PERCENT(1))
        return;
    uint64_t speed = ratio_times(ratio_of(counted->progress, bare->progress),
                                 ratio_of(bare->cpu_ns, counted->cpu_ns));
    int64_t share = RATIO_ONE - (int64_t)speed;
    /* No guess is so far off: the thread was at different work in the two turns. */
    if (share < clamp(LOWEST_FACTOR * guess, PERCENT(-40), 0) - PERCENT(2) ||
        share > HIGHEST_FACTOR * guess + PERCENT(2) || share > PERCENT(90))
        return;
    factors[kept_count % KEPT] = share * RATIO_ONE / guess;
    has_open_observation = true;

    unsigned count = kept_count < KEPT ? kept_count + 1 : KEPT;
    __builtin_memcpy(values, factors, sizeof factors);
    for (unsigned i = 0; i < PRIORS; i++)
        values[count + i] = PRIOR_FACTOR;
    int64_t middle = median(values, is_even ? count : count + PRIORS);
    for (unsigned i = 0; i < count; i++)
        values[i] = size_of(factors[i] - middle);
    median_factor = middle;
    spread = median(values, count);
    known = count;
}

void cost_keep_observation(void)
{
    kept_count += has_open_observation;
    has_open_observation = false;
}

uint64_t cost_to_budget(uint64_t guessed_ns)
{
    int64_t least = known < LEAST_TO_TRUST_A_LOW_COST ? RATIO_ONE : RATIO_ONE / 2;
    return ratio_times(
        (uint64_t)clamp(size_of(median_factor), least, (int64_t)HIGHEST_FACTOR * RATIO_ONE),
        guessed_ns);
}

/* Until it is measured, it may be anything from nothing to the guess. */
int64_t cost_share(const struct turn_sums *counted)
{
    int64_t guess = guessed_share(counted);
    return known ? clamp(guess * median_factor / RATIO_ONE, PERCENT(-40), PERCENT(90))
                 : clamp(guess, 0, PERCENT(60)) / 2;
}

bool cost_is_measured(void)
{
    return known >= LEAST_TO_TRUST_A_LOW_COST && 3 * spread <= size_of(median_factor);
}

static bool follows_progress(const struct turn_sums *counted)
{
    return counted->progress >= DENSE_PROGRESS && known >= LEAST_FOR_A_SPREAD &&
           spread * guessed_share(counted) / RATIO_ONE < PERCENT(2);
}

/* The median of N has an error of about 3.7 median deviations over the root of N. With fewer, the
 * cost may be off by as much as itself. Until many agree, real programs' estimates are off by 15%.
 */
uint64_t cost_doubt(const struct turn_sums *counted)
{
    static const uint8_t tenths_of_root[KEPT + 1] = { 0,  10, 14, 17, 20, 22, 24, 26,
                                                      28, 30, 32, 33, 35, 36, 37, 39 };
    unsigned count = known;
    int64_t doubt = count < LEAST_FOR_A_SPREAD
                        ? size_of(cost_share(counted))
                        : spread * 37 / tenths_of_root[count] * guessed_share(counted) / RATIO_ONE;
    if (!cost_is_measured() && doubt < PERCENT(15))
        doubt = PERCENT(15);
    return ratio_of((uint64_t)doubt, (uint64_t)(RATIO_ONE - cost_share(counted)));
}

/* Progress is the better measure where it keeps step with the work, since a busy machine does not
 * bend it. */
uint64_t cost_speed_up(const struct turn_sums *counted, const struct turn_sums *interval)
{
    uint64_t usual = ratio_of(RATIO_ONE, (uint64_t)(RATIO_ONE - cost_share(counted)));
    uint64_t seen = ratio_times(ratio_of(interval->progress, counted->progress),
                                ratio_of(counted->cpu_ns, interval->cpu_ns));
    bool is_near = seen > usual - usual / 4 && seen < usual + usual / 4;
    return follows_progress(counted) && is_near ? seen : usual;
}
