#include "scheduler.h"
#include "tracee.h"

/* The clock includes stolen time, so a longer stay on the other cores could vanish in one stall. */
enum { EVICTED_AT_NS = 300000000, HYBRID_PERIOD_NS = 80000000 };

static struct group *enabled_groups[MAX_TID];

void scheduler_disable(struct group *group)
{
    struct group **link = &enabled_groups[group->counted_thread];
    if (!group->is_enabled)
        return;
    while (*link != group)
        link = &(*link)->next;
    *link = group->next;
    group->is_enabled = false;
}

/* Closing is not watched, so closed groups are looked for only when they would be in the way. */
static void forget_closed_groups(const struct group *asking)
{
    struct demand all = { 0 };
    struct group *first = enabled_groups[asking->counted_thread];
    for (const struct group *group = first; group; group = group->next)
        all = demand_sum(all, group->demand);
    if (pmu_can_hold(all))
        return;
    for (struct group *group = first; group; group = group->next)
        if (group != asking && !tracee_has_event(group->opening_thread, group->id))
            scheduler_disable(group);
}

/* Fails the pinned groups that do not fit, and returns what the others take. */
static struct demand place_pinned_groups(pid_t thread)
{
    struct demand placed = { 0 };
    for (struct group *group = enabled_groups[thread]; group; group = group->next) {
        if (!group->is_pinned || group->has_failed)
            continue;
        group->has_failed = !pmu_can_hold(demand_sum(placed, group->demand));
        placed = group->has_failed ? placed : demand_sum(placed, group->demand);
    }
    return placed;
}

static double share_of_pmu(const struct group *group)
{
    forget_closed_groups(group);
    struct demand pinned = place_pinned_groups(group->counted_thread), all = pinned;
    int takers = 0;
    if (group->is_pinned)
        return !group->has_failed;
    if (!pmu_can_hold(demand_sum(pinned, group->demand)))
        return 0;
    for (const struct group *other = enabled_groups[group->counted_thread]; other;
         other = other->next)
        if (!other->is_pinned) {
            all = demand_sum(all, other->demand);
            takers++;
        }
    return pmu_can_hold(all) ? 1 : 1.0 / takers;
}

void scheduler_enable(struct group *group)
{
    struct group **link = &enabled_groups[group->counted_thread];
    scheduler_disable(group);
    while (*link && (*link)->id < group->id)
        link = &(*link)->next;
    group->next = *link;
    *link = group;
    group->is_enabled = true;
    group->has_failed = false;
    if (group->eviction == EVICTED && (double)group->clock_ns >= EVICTED_AT_NS + pmu.taken_s * 1e9)
        group->eviction = RESTORED;
    forget_closed_groups(group);
    place_pinned_groups(group->counted_thread);
}

void scheduler_reset(struct group *group)
{
    group->clock_ns = group->enabled_ns = group->running_ns = 0;
}

/* How much of this CPU time the thread has spent on the kind of core that has the events. */
static long on_counting_core_ns(long clock_ns)
{
    long stay_ns = (long)(HYBRID_PERIOD_NS * pmu.hybrid_share);
    long rest_ns = clock_ns % HYBRID_PERIOD_NS;
    return clock_ns / HYBRID_PERIOD_NS * stay_ns + (rest_ns < stay_ns ? rest_ns : stay_ns);
}

bool scheduler_advance(struct group *group, long clock_ns)
{
    long from_ns = group->clock_ns, to_ns = clock_ns;
    double share = share_of_pmu(group);

    if (group->has_failed || group->eviction == EVICTED) {
        to_ns = from_ns;
    } else if (pmu_has_fault("evicted") && group->eviction == NOT_YET_EVICTED &&
               clock_ns > EVICTED_AT_NS) {
        group->eviction = EVICTED;
        to_ns = EVICTED_AT_NS;
    }
    group->clock_ns = clock_ns;
    group->enabled_ns += to_ns - from_ns;
    group->running_ns +=
        (long)(share * (double)(on_counting_core_ns(to_ns) - on_counting_core_ns(from_ns)));
    return !group->has_failed && group->eviction != EVICTED;
}
