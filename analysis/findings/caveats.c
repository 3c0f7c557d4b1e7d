#include "findings/caveats.h"

#include "findings/codes.h"
#include "shared/launch.h"
#include "util/strings.h"

#include <math.h>
#include <stdio.h>

/* Time that is unrecorded, unseen by the counters or our own is mentioned from these on. */
static const double noticeable_share = 0.05, noticeable_cpu_s = 0.02;
static const double noticeable_gap = 0.02; /* of the CPU time, with the counters off */
static const double least_hooks_s = 0.03;  /* it is known only from samples, and one may stray */

/* Starting and ending a thread takes time that belongs to no reading. */
static const double thread_edges_s = 2e-4, counting_thread_edges_s = 5e-3;

static const char *by_count(double count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

static void add_thread(struct caveats *caveats, const struct thread_history *thread)
{
    const struct thread_totals *totals = &thread->log->totals;
    const struct interpreter *interpreter = &thread->interpreter;
    bool has_events = interpreter->recording->process.event_count;

    caveats->faults |= interpreter->faults;
    caveats->bad_readings += totals->bad_readings;
    caveats->without_descriptors += totals->lacked_descriptors;
    caveats->without_counters += has_events && !totals->got_counters && !totals->lacked_descriptors;
    caveats->counters_gone += totals->lost_counters && !totals->reading.uncounted_ns;
    caveats->unsampled += totals->missed_samples;
    if (interpreter->user_only_cycles && interpreter->ref_cycles < 0) {
        caveats->user_only_cpu_s += reading_cpu_s(&totals->reading);
        caveats->user_only_system_s += (double)totals->system_ns / 1e9;
    }
    list_each (credit, thread->log->credits)
        caveats->abandoned_calls += credit->abandoned_calls;
    list_each (sample, thread->log->samples) {
        caveats->own_samples += sample->is_in_tacho;
        caveats->timing_samples += sample->times_call;
    }
}

void caveats_add(struct caveats *caveats, const struct history *history)
{
    const struct process_facts *facts = &history->recording->process;
    double recorded_s = 0;
    bool wanted_samples = facts->interval_us;

    /* A launcher's daemon may outlive a clean run. A killed job leaves its ranks unfinished too. */
    if (facts->ending == ENDING_NONE && !launch_is_daemon(facts->program) && !caveats->unfinished++)
        caveats->unfinished_pid = facts->pid;
    caveats->sandboxed += facts->ending == ENDING_SANDBOX;
    caveats->limits |= facts->limits;
    list_each (note, history->recording->notes)
        wanted_samples |= note->code == NOTE_NO_SAMPLES;
    flops_evidence_add(&caveats->flops, history);
    caveats->sampling_off |= !wanted_samples;
    list_each (thread, history->threads) {
        add_thread(caveats, thread);
        recorded_s += reading_cpu_s(&thread->log->totals.reading);
    }
    double overhead_s = (double)history->threads.count *
                        (facts->event_count ? counting_thread_edges_s : thread_edges_s);
    caveats->recorded_cpu_s += recorded_s;
    caveats->unrecorded_cpu_s += fmax((double)facts->cpu_ns / 1e9 - recorded_s - overhead_s, 0);
}

static void report_endings(const struct caveats *caveats, struct report *report)
{
    if (caveats->unfinished == 1)
        findings_add(&report->findings, FINDING_INCOMPLETE,
                     "1 of %zu process%s (pid %u) was killed, crashed or is still running. Its "
                     "counts reach to its last sample.",
                     report->processes.count, by_count(report->processes.count, "", "es"),
                     caveats->unfinished_pid);
    else if (caveats->unfinished)
        findings_add(&report->findings, FINDING_INCOMPLETE,
                     "%zu of %zu processes (the first is pid %u) were killed, crashed or are "
                     "still running. Their counts reach to their last sample.",
                     caveats->unfinished, report->processes.count, caveats->unfinished_pid);
    if (caveats->sandboxed)
        findings_add(&report->findings, FINDING_INCOMPLETE,
                     "Recording stopped in %zu %s forbade system calls or the TSC to %s. Turn the "
                     "program's sandbox off to see the rest.",
                     caveats->sandboxed,
                     by_count(caveats->sandboxed, "process when it", "processes when they"),
                     by_count(caveats->sandboxed, "itself", "themselves"));
    if (caveats->unrecorded_cpu_s >
        fmax(noticeable_cpu_s, noticeable_share * caveats->recorded_cpu_s))
        findings_add(&report->findings, FINDING_UNRECORDED_THREADS,
                     "%.2f s of CPU time is in no row: it went to threads that were not started "
                     "through the C library's thread functions, or that found no room.",
                     caveats->unrecorded_cpu_s);
}

static void report_faults(const struct caveats *caveats, struct report *report)
{
    static const char *const check = "Run 'tacho check' on this node, and try another PAPI with "
                                     "TACHO_PAPI_LIBRARY.";
    if (caveats->faults & FAULT_VOID)
        findings_add(&report->findings, FINDING_COUNTER_FAULT,
                     "A counter kept running backwards or impossibly fast. Figures that rest "
                     "on it are n/a, and GHz falls to the probe. %s",
                     check);
    else if (caveats->faults & FAULT_BAD_READINGS)
        findings_add(&report->findings, FINDING_COUNTER_FAULT,
                     "%.0f counter reading%s ran backwards or impossibly fast. Each was "
                     "dropped and taken again, so no figure rests on one. %s",
                     caveats->bad_readings, by_count(caveats->bad_readings, "", "s"), check);
    if (caveats->faults & FAULT_CLOCK)
        findings_add(&report->findings, FINDING_COUNTER_FAULT,
                     "A cycle or instruction counter stood still, or gave a clock that no core "
                     "has. It was set aside. %s",
                     check);
    if (caveats->faults & FAULT_ZERO_FLOPS)
        findings_add(&report->findings, FINDING_COUNTER_FAULT,
                     "The FLOP counters stayed at 0 while the samples show arithmetic, so "
                     "MFLOPS is n/a. Use --flops blas or --flops code.");
}

static void report_threads(const struct caveats *caveats, struct report *report)
{
    static const char *const consequence = "GHz there comes from the probe, and the counts are "
                                           "n/a and missing from the totals.";
    size_t refused = caveats->without_counters + caveats->counters_gone;
    if (caveats->without_descriptors)
        findings_add(&report->findings, FINDING_NO_COUNTERS,
                     "%zu thread%s got no counters, for want of descriptors. %s Raise the hard "
                     "limit of ulimit -n.",
                     caveats->without_descriptors, string_plural(caveats->without_descriptors),
                     consequence);
    if (refused)
        findings_add(&report->findings, FINDING_NO_COUNTERS,
                     "%zu %s counters or lost them. %s Stop other users "
                     "of the PMU, such as perf or the NMI watchdog.",
                     refused,
                     by_count(refused, "thread was refused its", "threads were refused their"),
                     consequence);
    if (caveats->user_only_system_s > noticeable_share * caveats->user_only_cpu_s &&
        caveats->user_only_system_s > noticeable_cpu_s)
        findings_add(&report->findings, FINDING_USER_CYCLES,
                     "Cycles were counted in user mode only, so GHz rests on the stretches that "
                     "showed no system time, and may read up to %.0f%% low. Set "
                     "perf_event_paranoid to 1 to count them all.",
                     100 * caveats->user_only_system_s / caveats->user_only_cpu_s);
    if (caveats->sampling_off)
        findings_add(&report->findings, FINDING_NO_SAMPLES,
                     "Sampling was off, so there are no phases, a region covers only its "
                     "callers, a probed clock is a single reading, and nothing shows whether the "
                     "FLOP count is whole. Drop --interval 0.");
    else if (caveats->unsampled)
        findings_add(&report->findings, FINDING_NO_SAMPLES,
                     "%zu %s not sampled throughout: no timer was left (ulimit -i), the alternate "
                     "signal stack is too small, or the thread's stack has a protection key. The "
                     "totals are whole.",
                     caveats->unsampled,
                     by_count(caveats->unsampled, "thread was", "threads were"));
    if (caveats->abandoned_calls > 0)
        findings_add(&report->findings, FINDING_ABANDONED_CALLS,
                     "%.0f hooked %s left by longjmp, an exception or a stack switch. Such a call "
                     "is counted, and timed up to its last sample.",
                     caveats->abandoned_calls,
                     by_count(caveats->abandoned_calls, "call was", "calls were"));
}

static void report_counter_gaps(struct report *report)
{
    const struct tally *total = &report->total.tally;
    if (total->uncounted_s > noticeable_gap * total->cpu_s)
        findings_add(&report->findings, FINDING_NO_COUNTERS,
                     "The counters were off for %.0f%% of the CPU time, which their figures leave "
                     "out. Stop other users of the PMU, such as perf or the program's own PAPI; on "
                     "a hybrid CPU, keep to the performance cores.",
                     100 * total->uncounted_s / total->cpu_s);
}

static void report_limits(const struct caveats *caveats, struct report *report)
{
    static const struct {
        enum limit_flag limit;
        const char *message;
    } messages[] = {
        { LIMIT_RECORD_FULL,
          "A record reached its size limit: 64 MB, or less under ulimit -f or -v. "
          "Totals went on, but later samples and perhaps threads are missing." },
        { LIMIT_DISK_FULL, "The disk filled up. Totals went on, but later samples and perhaps "
                           "threads are missing. Free some space, or choose another --output." },
        { LIMIT_THREADS, "Some threads are not recorded: more than 8192 were alive at once, or "
                         "memory ran out (ulimit -v)." },
        { LIMIT_CALL_SITES,
          "Hooked functions were called from about 8192 places. Calls from further "
          "places are counted, not timed. Hook fewer functions." },
        { LIMIT_CALL_DEPTH, "More than 32 different hooked functions were open in one thread. The "
                            "deeper calls are counted, not timed. Hook fewer functions." },
        { LIMIT_CODE_SITES, "There was no room left for the counters of counted code, so code that "
                            "was found later is not counted." },
        { LIMIT_CODE_READ_ONLY,
          "This system did not let tacho patch some hot code, so that code is not counted." },
    };
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        if (caveats->limits & messages[i].limit)
            findings_add(&report->findings, FINDING_LIMIT_REACHED, "%s", messages[i].message);
}

static void report_missing_clocks(struct report *report)
{
    size_t missing = 0;
    list_each (thread, report->threads)
        missing += thread->is_busy && isnan(tally_ghz(&thread->row.tally));
    if (missing)
        findings_add(&report->findings, FINDING_NO_CLOCK,
                     "%zu thread%s ran too briefly for a sample, so %s GHz is n/a. Give %s more "
                     "work, or read the total.",
                     missing, string_plural(missing), by_count(missing, "its", "their"),
                     by_count(missing, "it", "each"));
    missing = 0;
    list_each (region, report->regions)
        missing += isnan(tally_ghz(&region->row.tally));
    if (missing)
        findings_add(&report->findings, FINDING_SHORT_REGION,
                     "No sample fell in %zu region%s with short calls, so %s GHz is n/a. Run "
                     "longer, or hook the callers.",
                     missing, string_plural(missing), by_count(missing, "its", "their"));
}

static void report_own_time(const struct caveats *caveats, struct report *report)
{
    const struct tally *total = &report->total.tally;
    double hooks_s = total->hooks_s >= least_hooks_s ? total->hooks_s : 0;
    double own_s = total->copying_s + hooks_s;
    const char *cause = "to copy code for counting", *remedy = "Run longer, or use --flops light.";
    bool is_in_hooks = hooks_s > total->copying_s;

    if (is_in_hooks && 2 * caveats->timing_samples > caveats->own_samples) {
        cause = "to time many short system calls";
        remedy = "With --interval 0 it times none.";
    } else if (is_in_hooks && !report->regions.count && report->threads.count > 1) {
        cause = "to start and end threads";
        remedy = "With --interval 0 it does less for each.";
    } else if (is_in_hooks) {
        cause = "in the hooks of short calls";
        remedy = "Hook fewer functions; --flops code hooks no BLAS call.";
    }
    if (own_s > noticeable_share * total->cpu_s)
        findings_add(
            &report->findings, FINDING_OWN_TIME,
            "tacho itself took %.0f%% of the CPU time (%.3f s), %s, so the rates read low. %s",
            100 * own_s / total->cpu_s, own_s, cause, remedy);
}

void caveats_report(const struct caveats *caveats, struct report *report)
{
    report_endings(caveats, report);
    report_faults(caveats, report);
    report_limits(caveats, report);
    report_threads(caveats, report);
    report_counter_gaps(report);
    report_missing_clocks(report);
    report_own_time(caveats, report);
    flops_caveats_report(report, &caveats->flops);
}
