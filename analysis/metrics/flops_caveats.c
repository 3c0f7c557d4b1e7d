#include "metrics/flops_caveats.h"

#include <math.h>

static const double good_coverage = 0.95, much_crowded = 0.25, least_arithmetic_s = 0.03;

/* What the user started: a rank's own command, or else the first process's. */
static const char *command_to_repeat(const struct report *report)
{
    const struct process_report *busiest = report_busiest_process(report);
    return busiest->under_rank >= 0 ? busiest->shell_command
                                    : report->processes.at[0].shell_command;
}

static void report_no_flops(struct report *report)
{
    static const char *const causes[FLOPS_MODES] = {
        [FLOPS_AUTO] = "the process ended before it was measured",
        [FLOPS_COUNTERS] = "no FLOP counter gave a count",
        [FLOPS_BLAS] = "no FLOP counter was in use, and no BLAS or LAPACK call was seen",
        [FLOPS_CODE] = "no sample was taken in code that could be counted",
        [FLOPS_OFF] = "it was turned off",
    };
    enum flops_mode mode = report_busiest_process(report)->flops_mode;

    /* Only x86-64 has a nominal clock, and only there can calls be hooked and code counted. */
    if (isnan(report->efficiency.nominal_ghz))
        findings_add(&report->findings, FINDING_NOTE, "no-flops",
                     "MFLOPS is n/a: %s. Give the count with 'tacho report --total-flops N'.",
                     causes[mode == FLOPS_OFF ? mode : FLOPS_COUNTERS]);
    else if (mode == FLOPS_CODE)
        findings_add(&report->findings, FINDING_NOTE, "no-flops",
                     "MFLOPS is n/a: %s. Run longer with sampling on, or give the count with "
                     "'tacho report --total-flops N'.",
                     causes[mode]);
    else
        findings_add(&report->findings, FINDING_NOTE, "no-flops",
                     "MFLOPS is n/a: %s. To count FLOPs in any code: tacho run --flops code "
                     "-- %s",
                     causes[mode], command_to_repeat(report));
}

static void report_code_counting(struct report *report, bool has_masked_code)
{
    const struct tally *total = &report->total.tally, *hot = &report->efficiency.row.tally;
    double coverage = tally_coverage(total), crowded = ratio(hot->counting_s, hot->cpu_s);

    if (coverage < good_coverage && tally_arithmetic_s(total) >= least_arithmetic_s)
        findings_add(&report->findings, FINDING_WARNING, "flops-lower-bound",
                     "The FLOPs are a lower bound: only %.0f%% of the sampled arithmetic was in "
                     "counted code. Code is counted once a sample has found it, and generated "
                     "code never is. Run longer, or use --interval 1.",
                     100 * coverage);
    if (has_masked_code)
        findings_add(&report->findings, FINDING_NOTE, "flops-upper-bound",
                     "Masked AVX-512 operations are counted at their full width, so their "
                     "part of the FLOPs is an upper bound.");
    if (crowded > much_crowded)
        findings_add(
            &report->findings, FINDING_WARNING, "counting-slowdown",
            "Counting slowed the hot code: %.0f%% of its time is in blocks so short that their "
            "counters hold them up. MFLOPS reads low, though the count holds. For the true rate, "
            "run again with --flops off, then 'tacho report --total-flops %.6g DIRECTORY'.",
            100 * crowded, total->flops);
}

void flops_caveats_report(struct report *report, bool has_masked_code)
{
    if (isnan(tally_flops(&report->total.tally)))
        report_no_flops(report);
    else if (report->total.tally.flops_source == FLOPS_BY_CODE)
        report_code_counting(report, has_masked_code);
}
