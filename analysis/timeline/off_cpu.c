#include "timeline/off_cpu.h"

#include <math.h>

static const double rounding_s = 1e-8;

/* What an interval's own readings say. */
struct known_parts {
    double queued_s, stolen_s, stopped_s;
    double mixed_s, by_cpu_s; /* the rest, and as much of that as the CPU time */
};

static double take(double *left_s, double wanted_s)
{
    double taken_s = wanted_s < *left_s ? wanted_s : *left_s;
    *left_s -= taken_s;
    return taken_s;
}

static struct known_parts known_parts_of(const struct off_cpu_plan *plan,
                                         const struct interval *interval)
{
    const struct reading *before = interval->before, *after = interval->after;
    double cpu_s = (double)(after->cpu_ns - before->cpu_ns) / 1e9;
    double wall_s = window_length(interval->window);
    struct known_parts parts = { .mixed_s = wall_s > cpu_s ? wall_s - cpu_s : 0 };
    parts.queued_s = take(&parts.mixed_s, (double)(after->queued_ns - before->queued_ns) / 1e9);
    parts.stolen_s = take(&parts.mixed_s, (double)(after->stolen_ns - before->stolen_ns) / 1e9);
    parts.stopped_s = take(&parts.mixed_s, windows_overlap_s(plan->stops, interval->window));
    parts.by_cpu_s = cpu_s < parts.mixed_s ? cpu_s : parts.mixed_s;
    return parts;
}

void off_cpu_plan_add(struct off_cpu_plan *plan, const struct interval *interval)
{
    struct known_parts parts = known_parts_of(plan, interval);
    plan->read_queued_s += parts.queued_s;
    plan->by_cpu_s += parts.by_cpu_s;
    plan->mixed_s += parts.mixed_s;
}

static double share_of(double part_s, double whole_s)
{
    return part_s <= 0 ? 0 : part_s < whole_s ? part_s / whole_s : 1;
}

/* Readings take all of an interval with a forced switch for queueing, so the kernel's total shows
 * how much of that was steal. But some kernels keep no total, and some leave a quota out of it. */
void off_cpu_plan_close(struct off_cpu_plan *plan, const struct thread_totals *totals,
                        const struct process_facts *facts)
{
    double queued_s = (double)totals->wait_ns / 1e9;
    double stolen_s = facts->has_parts ? 0 : (double)totals->stolen_ns / 1e9;
    double spread_s = fmax(queued_s - plan->read_queued_s, 0) + stolen_s;
    plan->queued_share =
        queued_s > 0 && !facts->throttled_ns ? share_of(queued_s, plan->read_queued_s) : 1;
    plan->first_share = share_of(spread_s, plan->by_cpu_s);
    plan->second_share = share_of(spread_s - plan->by_cpu_s, plan->mixed_s - plan->by_cpu_s);
    plan->stolen_share = share_of(stolen_s, spread_s);
}

void off_cpu_divide(const struct off_cpu_plan *plan, const struct interval *interval,
                    struct tally *tally)
{
    struct known_parts parts = known_parts_of(plan, interval);
    double spread_s =
        take(&parts.mixed_s, parts.by_cpu_s * plan->first_share +
                                 (parts.mixed_s - parts.by_cpu_s) * plan->second_share);
    tally->queued_s = parts.queued_s * plan->queued_share + spread_s * (1 - plan->stolen_share);
    tally->stolen_s =
        parts.stolen_s + parts.queued_s * (1 - plan->queued_share) + spread_s * plan->stolen_share;
    tally->stopped_s = parts.stopped_s;
    tally->asleep_s = parts.mixed_s > rounding_s ? parts.mixed_s : 0;
}
