#include "render/summary.h"

#include "util/strings.h"

#include <math.h>

enum { COMMAND_COLUMNS = 48, HOST_COLUMNS = 20 };

char *summary_of_run(const struct report *report)
{
    const struct process_report *busiest = report_busiest_process(report);
    char *command =
        string_fitted((report->ranks ? busiest : report->processes.at)->command, COMMAND_COLUMNS);
    char *host = string_fitted(busiest->host, HOST_COLUMNS), *text = string_format("%s: ", command);
    if (report->window.start_s > 0)
        string_append(&text, "%.2f to ", report->window.start_s);
    string_append(&text, "%.*f s on ", report->window.end_s < 0.1 ? 4 : 2, report->window.end_s);
    if (report->hosts > 1)
        string_append(&text, "%zu hosts", report->hosts);
    else
        string_append(&text, "%s", host);
    if (report->ranks)
        string_append(&text, ", %zu rank%s", report->ranks, report->ranks == 1 ? "" : "s");
    free(command);
    free(host);
    return text;
}

static void append_figure(char **text, double value, int decimals, const char *unit)
{
    if (isfinite(value))
        string_append(text, "%.*f %s", decimals, value, unit);
    else
        string_append(text, "n/a %s", unit);
}

static void append_rate_and_clock(char **text, const struct row *row)
{
    append_figure(text, row_mflops(row), row_mflops(row) < 100 ? 2 : 0, "MFLOPS at ");
    append_figure(text, tally_ghz(&row->tally), 3, "GHz");
}

char *summary_of_answer(const struct report *report)
{
    const struct efficiency *use = &report->efficiency;
    char *text = string_format("%s: ", use->compute_phases > 1 ? "Compute phases"
                                       : use->compute_phases   ? "Compute phase"
                                                               : "Overall");
    append_rate_and_clock(&text, &use->row);
    if (isfinite(use->nominal_ghz))
        string_append(&text, " (nominal %.3f GHz)", use->nominal_ghz);
    string_append(&text, ".");
    if (use->flops_per_cycle >= 0.005)
        string_append(&text, " A core did %.2f FLOPs a cycle", use->flops_per_cycle);
    if (use->flops_per_cycle >= 0.005 && isfinite(use->share_of_nominal_peak))
        string_append(&text,
                      " of %.0f in %s precision: %.0f%% of peak at this clock, %.0f%% at nominal",
                      use->peak_flops_per_cycle, use->is_single ? "single" : "double",
                      100 * use->share_of_peak, 100 * use->share_of_nominal_peak);
    if (use->flops_per_cycle >= 0.005)
        string_append(&text, "%s.", use->exceeds_peak ? ", which is impossible" : "");
    if (report->ranks > 1 && report->job.wall_s > 0) {
        string_append(&text,
                      " The job, while all ranks ran (%.2f-%.2f s): ", report->common.start_s,
                      report->common.end_s);
        append_rate_and_clock(&text, &report->job);
        string_append(&text, ".");
    }
    return text;
}

char *summary_of_sources(const struct report *report)
{
    static const char *const clocks[CLOCK_SOURCES] = { "ref-cycles (cycles over reference cycles)",
                                                       "cycles (over CPU time)",
                                                       "probe (a timed instruction chain)" };
    static const char *const flops[] = { "n/a", "counters", "blas (call arguments)",
                                         "code (counted blocks)", "given" };
    const struct tally *total = &report->total.tally;
    bool used[CLOCK_SOURCES + 1] = { false }, any = false;
    char *text = string_format("Sources: GHz");

    used[tally_clock_source(total)] = true;
    list_each (thread, report->threads)
        used[tally_clock_source(&thread->row.tally)] |= thread->is_busy;
    for (int source = 0; source < CLOCK_SOURCES; source++)
        if (used[source]) {
            string_append(&text, any ? ", in some rows %s" : " %s", clocks[source]);
            any = true;
        }
    string_append(&text, "%s; FLOPs %s", any ? "" : " n/a",
                  flops[isnan(tally_flops(total)) ? FLOPS_BY_NOTHING : total->flops_source]);
    if (!isnan(tally_coverage(total)))
        string_append(&text, ", coverage %.0f%%", 100 * tally_coverage(total));
    if (!isnan(tally_unhalted(total)))
        string_append(&text, "; unhalted counters");
    if (!isnan(tally_ipc(total)))
        string_append(&text, "; IPC counters");
    string_append(&text, "%s.",
                  isfinite(report->efficiency.nominal_ghz) ? "; nominal TSC rate" : "");
    return text;
}
