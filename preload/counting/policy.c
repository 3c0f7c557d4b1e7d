#include "counting/policy.h"

#include "environment/settings.h"

enum { QUICK_US = 2000, QUICK_SAMPLES_AT_START = 6, QUICK_SAMPLES = 128 };
enum { EASED_US = 8000, EASED_SAMPLES = 192 };
enum { TINY_BLOCK_PS = 1000, AFFORDABLE_PART = 16, COSTLY_FOR_NS = 40000000 };

static _Atomic int quick_samples_left, eased_samples_left;

void policy_search_at_start(void)
{
    if (!settings.interval_was_given)
        quick_samples_left = QUICK_SAMPLES_AT_START;
}

void policy_search_after_find(void)
{
    if (settings.interval_was_given)
        return;
    quick_samples_left = QUICK_SAMPLES;
    eased_samples_left = EASED_SAMPLES;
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
    return take_one(&quick_samples_left) ? QUICK_US : take_one(&eased_samples_left) ? EASED_US : 0;
}

bool policy_tiny_blocks_cost_too_much(struct cost_watch *watch, uint64_t tiny_blocks_run,
                                      uint64_t cpu_ns)
{
    uint64_t cost_ns = (tiny_blocks_run - watch->tiny_blocks_run) * TINY_BLOCK_PS / 1000;
    uint64_t elapsed_ns = cpu_ns - watch->cpu_ns;
    uint64_t costly_ns = cost_ns * AFFORDABLE_PART > elapsed_ns ? watch->costly_ns + elapsed_ns : 0;
    bool is_too_much = costly_ns > COSTLY_FOR_NS;
    *watch = (struct cost_watch){ tiny_blocks_run, cpu_ns, is_too_much ? 0 : costly_ns };
    return is_too_much;
}
