#include "runtime/turn_taking.h"

#include "base/debug.h"
#include "base/global_lock.h"
#include "base/syscall.h"
#include "counting/clearance.h"
#include "counting/policy.h"
#include "sampling/meter.h"
#include "store/store.h"
#include "turns/groups.h"
#include "turns/switching.h"

enum { MOST_ATTEMPTS = 8 };

static void (*set_bypasses)(bool bypasses);
static uint64_t changing_ns; /* since the latest bare turn began */
static uint64_t bare_ns;     /* of that turn, or 0 if the counted one followed none */

void turn_taking_start(void (*bypass_hooks)(bool bypasses))
{
    set_bypasses = bypass_hooks;
}

void turn_taking_restore_hooks(void)
{
    if (set_bypasses)
        set_bypasses(false);
}

struct turn_total {
    const struct turn_account *costliest;
    struct turn_sums sums; /* its cost, and the time of the busiest thread */
    uint64_t cpu_ns;       /* in which all threads' cost would be as large a share */
};

/* Ended threads are among them. Those that run beside the costliest do not make it any cheaper. */
static struct turn_total add_up_turn(const struct thread *self)
{
    struct turn_total total = { .costliest = &self->turns };
    uint64_t guessed_ns = 0;
    struct thread *thread;
    for (unsigned index = 0; (thread = thread_state_at(index)); index++) {
        const struct turn_sums *sums = &thread->turns.counted;
        if (!schedule_includes(&thread->turns))
            continue;
        groups_add_turn(&thread->counts);
        guessed_ns += sums->guessed_ns;
        total.sums.cpu_ns = sums->cpu_ns > total.sums.cpu_ns ? sums->cpu_ns : total.sums.cpu_ns;
        if (sums->guessed_ns > total.sums.guessed_ns) {
            total.sums.guessed_ns = sums->guessed_ns;
            total.costliest = &thread->turns;
        }
    }
    total.cpu_ns = guessed_ns
                       ? ratio_times(ratio_of(guessed_ns, total.sums.guessed_ns), total.sums.cpu_ns)
                       : total.sums.cpu_ns;
    return total;
}

/* The timed groups' amounts are in other units than FLOPs. */
static void check_strata(struct estimate_check *check)
{
    const struct timed_pattern *pattern = &timed_pattern;
    uint64_t flops = pattern->summed_flops + pattern->unsummed_flops + pattern->shared_flops;
    struct thread *thread;
    for (unsigned index = 0; (thread = thread_state_at(index)); index++) {
        if (!schedule_includes(&thread->turns))
            continue;
        struct strata_test test = strata_test(&thread->turns.strata);
        uint64_t counted = ratio_times(ratio_of(test.counted, pattern->amount), flops);
        estimate_check_add(check, ratio_times(ratio_of(test.predicted, pattern->amount), flops),
                           counted);
        check->timed += counted;
    }
}

/* Which counters show progress, and which are timed, is known only now. */
static void sum_up_turns(void)
{
    struct thread *thread;
    for (unsigned index = 0; (thread = thread_state_at(index)); index++) {
        struct turn_account *account = &thread->turns;
        if (!schedule_includes(account))
            continue;
        struct turn_work work = thread_counts_sum_up_turn(&thread->counts);
        account->counted.progress = work.progress + account->passages;
        if (!cost_has_enough_progress(&account->counted))
            account->counted.progress = strides_choose(&account->strides);
        account->strata.is_inside = groups_time_code_at(account->sampled_at);
        strata_close_turn(&account->strata, work.timed_amount);
    }
}

static void forget_strata(void)
{
    struct thread *thread;
    for (unsigned index = 0; (thread = thread_state_at(index)); index++)
        thread->turns.strata = (struct strata){ 0 };
}

static void record_errors(const struct turn_total *total, const struct estimate_check *check)
{
    struct record_header *header = store_header();
    const struct turn_sums *counted = &total->costliest->counted;
    if (bare_ns)
        errors_add(check, ratio_of(bare_ns, total->sums.cpu_ns), cost_doubt(counted));
    header->estimate_error = errors_total();
    header->exact_cost = (int32_t)cost_share(schedule_recent());
    header->has_measured_cost = cost_is_measured();
}

static bool choose_groups(uint64_t cpu_ns, bool has_bypasses)
{
    groups_update_mix(cpu_ns);
    return groups_choose(has_bypasses) && (!switching_add_points() || groups_choose(has_bypasses));
}

static void end_counted_turn(const struct thread *self)
{
    struct estimate_check check = { 0 };
    struct turn_total total = add_up_turn(self);
    bool is_too_costly = schedule_judge(&total.sums) && clearance_grant_to_process();
    bool has_bypasses = thread_observer->choose_bypasses(&check);
    groups_check(&check);
    check_strata(&check);
    bool has_groups = is_too_costly && choose_groups(total.cpu_ns, has_bypasses);
    record_errors(&total, &check);
    debug_log("a counted turn of %d us is guessed to cost %d us; %s",
              (int)(total.sums.cpu_ns / 1000), (int)(total.sums.guessed_ns / 1000),
              is_too_costly && (has_groups || has_bypasses) ? "a bare one follows" : "none rests");
    bare_ns = 0;
    if (!is_too_costly || (!has_groups && !has_bypasses)) {
        groups_dissolve();
        forget_strata();
        schedule_begin_steady();
        return;
    }
    sum_up_turns();
    switching_rest(true);
    set_bypasses(true);
    schedule_begin_bare(total.costliest, changing_ns);
    changing_ns = 0;
}

/* A tiny function has no progress point of its own, but the loop that calls it may. */
static void seek_progress_points(const struct thread *self)
{
    static unsigned attempts;
    if (cost_has_enough_progress(&self->turns.counted) || attempts++ >= MOST_ATTEMPTS)
        return;
    for (int i = 0; i < NEAREST_CALLERS; i++)
        if (self->stacks.callers[i])
            discovery_take_up_caller(self->stacks.callers[i]);
}

static void change_turn(struct thread *self)
{
    enum turn ending = schedule_turn();
    /* A thread that holds its own lock is collecting its counts itself. */
    thread_state_visit_others(self, meter_collect_counts);
    if (ending == TURN_COUNTED) {
        end_counted_turn(self);
        policy_set_hurry(false);
        return;
    }
    if (ending == TURN_BARE) {
        bare_ns = self->turns.bare.cpu_ns;
        switching_rest(false);
        set_bypasses(false);
        seek_progress_points(self);
    }
    policy_set_hurry(schedule_begin_counted(&self->turns));
}

void turn_taking_sample(struct thread *self)
{
    if (!set_bypasses || !schedule_is_due(&self->turns) || !global_lock_try())
        return;
    if (schedule_is_due(&self->turns) && switching_begin()) {
        uint64_t start_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        change_turn(self);
        switching_end();
        uint64_t spent_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
        self->counts.copying_ns += spent_ns;
        changing_ns = (schedule_turn() == TURN_STEADY ? 0 : changing_ns) + spent_ns;
    }
    global_unlock();
}
