#include "findings/codes.h"
#include "findings/peer_verdicts.h"
#include "findings/thresholds.h"
#include "findings/verdicts.h"
#include "util/strings.h"

#include <math.h>

static const double least_cpu_s = 0.05; /* a shorter time says little about a clock */
static const double least_duty_cpu_s = 0.1;
static const double least_sag_s = 1;

/* Says whether the FLOP rate bears out a low clock. The caller frees it. */
static char *evidence_of_rate(const struct efficiency *use)
{
    if (!(use->share_of_nominal_peak > 0))
        return string_format("%s", "");
    return string_format(
        " Its %.1f GFLOPS are %.0f%% of peak at that clock and %.0f%% of peak at nominal%s.",
        row_mflops(&use->row) / 1000, 100 * use->share_of_peak, 100 * use->share_of_nominal_peak,
        use->exceeds_peak           ? ": the clock and the count cannot both be true"
        : use->share_of_peak >= 0.5 ? ": the code is fine, and the clock is really this low"
                                    : "");
}

static void judge_low_clock(struct report *report, const struct cpu_identity *cpu)
{
    const struct efficiency *use = &report->efficiency;
    bool is_brief = use->row.tally.cpu_s < least_cpu_s;
    const struct tally *work = is_brief ? &report->total.tally : &use->row.tally;
    double ghz = tally_ghz(work);

    if (work->cpu_s < least_cpu_s ||
        !clock_is_low(ghz, use->nominal_ghz, clock_load_at_times(work, cpu)))
        return;
    char *evidence = evidence_of_rate(use);
    findings_add(&report->findings, FINDING_LOW_CLOCK,
                 "The cores are throttled: they ran at %.3f GHz, %.0f%% of the nominal "
                 "%.2f GHz.%s %s",
                 ghz, 100 * ghz / use->nominal_ghz, use->nominal_ghz,
                 is_brief || tally_loses_cycles(work) ? "" : evidence, low_clock_advice);
    free(evidence);
}

static bool has_low_duty(const struct tally *work)
{
    return work->cpu_s >= least_duty_cpu_s && duty_is_low(tally_duty(work));
}

static void report_duty_of_cores(struct report *report, const struct tally *work,
                                 const struct cpu_identity *cpu)
{
    char *evidence = evidence_of_rate(&report->efficiency);
    findings_add(&report->findings, FINDING_DUTY_CYCLE,
                 "The cores are throttled: they stood still for %.0f%% of the time that threads "
                 "ran on them, which cut %.3f GHz to an effective %.3f GHz.%s %s",
                 100 * (1 - tally_duty(work)), tally_ghz(work), tally_effective_ghz(work),
                 work == &report->efficiency.row.tally ? evidence : "", low_duty_advice(cpu));
    free(evidence);
}

static void report_duty_of_threads(struct report *report, size_t worst, size_t count, size_t busy)
{
    const struct thread_report *thread = &report->threads.at[worst];
    const struct process_report *process = report_process_of(report, worst);
    const struct tally *work = &thread->row.tally;
    findings_add(&report->findings, FINDING_DUTY_CYCLE,
                 "%zu of %zu threads ran on throttled cores. The worst, CPU %u of %s, stood still "
                 "for %.0f%% of the time that thread %u ran on it, which cut %.3f GHz to an "
                 "effective %.3f GHz. %s",
                 count, busy, thread->cpu, process->host, 100 * (1 - tally_duty(work)), thread->tid,
                 tally_ghz(work), tally_effective_ghz(work), low_duty_advice(&process->cpu));
}

/* If only some of the threads lost cycles, the verdict says where. */
static void judge_duty(struct report *report, const struct cpu_identity *cpu)
{
    const struct tally *headline = &report->efficiency.row.tally;
    const struct tally *work = has_low_duty(headline) ? headline : &report->total.tally;
    size_t busy = 0, throttled = 0, worst = 0;
    double lowest = 1;

    for (size_t i = 0; i < report->threads.count; i++) {
        const struct thread_report *thread = &report->threads.at[i];
        busy += thread->is_busy;
        if (!thread->is_busy || !has_low_duty(&thread->row.tally))
            continue;
        throttled++;
        worst = tally_duty(&thread->row.tally) < lowest ? i : worst;
        lowest = fmin(lowest, tally_duty(&thread->row.tally));
    }
    if (has_low_duty(work) && (!throttled || throttled == busy))
        report_duty_of_cores(report, work, cpu);
    else if (throttled)
        report_duty_of_threads(report, worst, throttled, busy);
}

static void judge_against_peak(struct report *report)
{
    const struct efficiency *use = &report->efficiency;
    if (use->exceeds_peak && use->row.tally.cpu_s >= least_cpu_s)
        findings_add(&report->findings, FINDING_ABOVE_PEAK,
                     "The figures contradict each other: they give %.1f FLOPs a cycle, and "
                     "this core can do %.0f. Check the FLOP count with another --flops "
                     "source, and the clock with 'tacho check'.",
                     use->flops_per_cycle, use->most_flops_per_cycle);
}

static void judge_sag(struct report *report, const struct cpu_identity *cpu)
{
    struct tally early = { 0 }, late = { 0 };
    double all_s = report->total.tally.cpu_s, before_s = 0;
    for (size_t i = 0; i < REPORT_BINS; i++) {
        if (before_s < all_s / 4)
            tally_add(&early, &report->bins[i], 1);
        before_s += report->bins[i].cpu_s;
        if (before_s > all_s * 3 / 4)
            tally_add(&late, &report->bins[i], 1);
    }
    /* Wide vectors lower the clock by design, so only like work is compared. */
    bool alike =
        !(tally_kind_share(&late, CODE_VECTOR) > tally_kind_share(&early, CODE_VECTOR) + 0.4);
    double expected_ghz =
        clock_expected(clock_load_at_times(&late, cpu), tally_delivered_ghz(&early),
                       clock_load_throughout(&early, cpu));
    if (report->total.wall_s >= least_sag_s && alike && early.cpu_s >= least_cpu_s &&
        clock_has_sagged(tally_delivered_ghz(&late), expected_ghz, cpu))
        findings_add(&report->findings, FINDING_CLOCK_SAG,
                     "The clock sagged from %.2f GHz in the first quarter of the work to "
                     "%.2f GHz in the last, as when a CPU gets hot or uses up its power "
                     "budget. Check fans, airflow and the power limit.",
                     tally_delivered_ghz(&early), tally_delivered_ghz(&late));
}

void verdicts_on_clock(struct report *report)
{
    const struct cpu_identity *cpu = &report_busiest_process(report)->cpu;
    judge_low_clock(report, cpu);
    judge_duty(report, cpu);
    judge_against_peak(report);
    verdicts_on_peers(report);
    judge_sag(report, cpu);
}
