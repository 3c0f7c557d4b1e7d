#include "timeline/duty.h"

#include <math.h>

/* A thread's loss counts only beyond a margin: this many standard errors of its system time, where
 * that is set aside, and an allowance for each context switch. */
static const double longest_tick_s = 0.01, deviations = 3;

/* Counters start after a thread is switched in, and stop before it is switched out. */
static const double most_switching_s = 10e-6;

/* The CPU time that the counters watched, and that gave no reference cycles. */
static double missing_s(const struct tally *tally)
{
    const struct clock_sum *counted = &tally->clock[CLOCK_BY_REF_CYCLES];
    return counted->cpu_s - counted->seconds;
}

/* The kernel splits CPU time into user and system time by what each tick finds, so the split has
 * the error of a poll. */
static double system_time_error_s(double system_s, double cpu_s)
{
    double user_share = 1 - fmin(system_s / cpu_s, 1);
    return deviations * sqrt(longest_tick_s * (system_s * user_share + longest_tick_s));
}

static double stopped_share(const struct thread_history *thread, const struct tally *whole)
{
    const struct thread_totals *totals = &thread->log->totals;
    double cpu_s = whole->clock[CLOCK_BY_REF_CYCLES].cpu_s;

    /* A hybrid CPU's events count on one kind of core only. */
    if (cpu_s <= 0 || whole->efficiency_core_s > 0)
        return NAN;
    double switches = (double)(totals->voluntary_switches + totals->involuntary_switches);
    double system_s = 0, error_s = most_switching_s * switches;
    if (thread->interpreter.user_only_cycles) {
        /* Only a sample is sure to have read the thread's system time. */
        if (!totals->samples)
            return NAN;
        system_s = (double)totals->system_ns / 1e9;
        error_s += system_time_error_s(system_s, whole->cpu_s);
    }
    if (error_s > cpu_s / 2)
        return NAN;
    double unexplained_s = missing_s(whole) - system_s;
    return unexplained_s > error_s ? unexplained_s / missing_s(whole) : 0;
}

void duty_fill_in(const struct thread_history *thread, struct tally *tally)
{
    if (!isnan(thread->stopped_share))
        tally->duty = (struct duty_sum){ tally->clock[CLOCK_BY_REF_CYCLES].seconds,
                                         thread->stopped_share * missing_s(tally) };
}

/* Only the sums that stopped_share reads. */
static struct tally times_of(const struct thread_history *thread)
{
    struct tally whole = { 0 };
    struct clock_sum *counted = &whole.clock[CLOCK_BY_REF_CYCLES];
    list_each (stretch, thread->stretches) {
        whole.cpu_s += stretch->tally.cpu_s;
        whole.efficiency_core_s += stretch->tally.efficiency_core_s;
        counted->cpu_s += stretch->tally.clock[CLOCK_BY_REF_CYCLES].cpu_s;
        counted->seconds += stretch->tally.clock[CLOCK_BY_REF_CYCLES].seconds;
    }
    return whole;
}

static void account_for_thread(struct thread_history *thread)
{
    if (thread->interpreter.ref_cycles < 0) {
        thread->stopped_share = NAN;
        return;
    }
    struct tally whole = times_of(thread);
    thread->stopped_share = stopped_share(thread, &whole);
    list_each (stretch, thread->stretches)
        duty_fill_in(thread, &stretch->tally);
}

void duty_account(struct history *history)
{
    list_each (thread, history->threads)
        account_for_thread(thread);
}
