#include "render/summary.h"

#include "model/measures.h"
#include "model/waits.h"
#include "render/rates.h"
#include "util/strings.h"

#include <math.h>

enum { COMMAND_COLUMNS = 48, HOST_COLUMNS = 20 };

static const double least_mentioned_sleep = 0.2; /* of the ranks' time */

/* I/O is notable from either of these, if the kernel and sleep have this much of the elapsed time.
 */
static const double notable_bytes = 1e7, notable_calls = 1e4, least_mentioned_loss = 0.1;

const struct process_report *summary_main_process(const struct report *report)
{
    return report->ranks ? report_busiest_process(report) : report->processes.at;
}

char *summary_of_extent(const struct report *report, size_t host_columns)
{
    char *host = string_fitted(report_busiest_process(report)->host, host_columns), *text = NULL;
    if (report->is_windowed)
        string_append(&text, "%.2f to ", report->window.start_s);
    string_append(&text, "%.*f s on ", report->window.end_s < 0.1 ? 4 : 2, report->window.end_s);
    if (report->hosts > 1)
        string_append(&text, "%zu hosts", report->hosts);
    else
        string_append(&text, "%s", host);
    if (report->missing_ranks)
        string_append(&text, ", %zu of %zu ranks", report->ranks,
                      report->ranks + report->missing_ranks);
    else if (report->ranks)
        string_append(&text, ", %zu rank%s", report->ranks, string_plural(report->ranks));
    free(host);
    return text;
}

char *summary_of_run(const struct report *report)
{
    char *text = string_fitted(summary_main_process(report)->command, COMMAND_COLUMNS);
    char *extent = summary_of_extent(report, HOST_COLUMNS);
    string_append(&text, ": %s", extent);
    free(extent);
    return text;
}

static void append_traffic(char **text, const struct row *row, enum direction direction)
{
    double bytes = tally_bytes(&row->tally, direction);
    double call_bytes = tally_bytes_a_call(&row->tally, direction);
    char *all = string_of_bytes(bytes), *rate = string_of_bytes(bytes / row->wall_s);
    char *call = string_of_bytes(call_bytes);
    string_append(text, " %s %s", direction == READ ? "Read" : "Wrote", all);
    if (bytes > 0)
        string_append(text, " at %s/s", rate);
    if (!isnan(call_bytes))
        string_append(text, ", %s a call", call);
    string_append(text, ".");
    free(all);
    free(rate);
    free(call);
}

static void append_io(char **text, const struct report *report, bool everything)
{
    const struct tally *total = &report->total.tally;
    double not_in_code = 1 - elapsed_share(&report->elapsed, PART_USER) -
                         elapsed_share(&report->elapsed, PART_QUEUED);
    for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
        const struct traffic *traffic = &total->traffic[direction];
        bool is_notable = not_in_code > least_mentioned_loss &&
                          (traffic->bytes > notable_bytes || traffic->calls > notable_calls);
        if (total->has_traffic && (everything || is_notable))
            append_traffic(text, &report->total, direction);
    }
    if (everything && total->has_faults)
        string_append(text, " %.0f page faults, of which %.0f read a page.", total->page_faults,
                      total->major_faults);
}

char *summary_of_elapsed(const struct report *report, bool everything)
{
    static const char *const words[TIME_PARTS] = { "user",   "kernel",  "queued for a CPU",
                                                   "stolen", "stopped", "asleep" };
    bool has_kernel = report->total.tally.has_system_time;
    if (elapsed_all_s(&report->elapsed) <= 0)
        return NULL;
    char *text = string_copy("Elapsed time:");
    for (enum time_part part = 0; part < TIME_PARTS; part++) {
        double percent = round(100 * elapsed_share(&report->elapsed, part));
        if (part == PART_USER || percent > 0 || (part == PART_KERNEL && has_kernel))
            string_append(&text, "%s %.0f%% %s", part ? "," : "", percent,
                          part == PART_USER && !has_kernel ? "on a CPU" : words[part]);
    }
    string_append(&text, ".");
    append_io(&text, report, everything);
    return text;
}

char *summary_of_repeats(const struct report *report)
{
    struct spread wall = measures_spread(report, MEASURE_WALL);
    int decimals = wall.median < 0.1 ? 4 : wall.median < 10 ? 3 : 1;
    return wall.count < 2
               ? NULL
               : string_format("%zu runs: median %.*f s, from %.*f to %.*f s, a spread of %.1f%%. "
                               "This is the middle one.",
                               wall.count, decimals, wall.median, decimals, wall.min, decimals,
                               wall.max, 100 * (wall.max - wall.min) / wall.median);
}

char *summary_of_thread(const struct report *report, size_t thread)
{
    char *name = report_thread_label(report, thread), *label = string_printable(name, "");
    string_append(&label, " %u", report->threads.at[thread].tid);
    free(name);
    return label;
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
    char *rate = rate_words(row_mflops(row), tally_flops_bound(&row->tally));
    string_append(text, "%s at ", rate);
    free(rate);
    if (tally_loses_cycles(&row->tally))
        string_append(text, "%.3f GHz effective, %.3f unhalted", tally_effective_ghz(&row->tally),
                      tally_ghz(&row->tally));
    else
        append_figure(text, tally_ghz(&row->tally), 3, "GHz");
}

static void append_share_of_peak(char **text, const struct efficiency *efficiency, double covers)
{
    const char *bound = bound_words(efficiency_core_bound(efficiency));
    string_append(text, " A core did %s%.2f FLOPs a cycle", bound, efficiency->flops_per_cycle);
    if (isfinite(efficiency->share_of_peak))
        string_append(text, " of %.0f in %s precision: %s%.0f%% of peak at %s clock",
                      efficiency->peak_flops_per_cycle, precision_names[efficiency->precision],
                      bound, 100 * efficiency->share_of_peak,
                      tally_loses_cycles(&efficiency->row.tally) ? "the effective" : "this");
    if (efficiency->has_16_bit_work)
        string_append(text, "; no peak is known for its 16-bit arithmetic");
    if (isfinite(efficiency->share_of_nominal_peak))
        string_append(text, ", %.0f%% at nominal", 100 * efficiency->share_of_nominal_peak);
    if (covers < 0.995)
        string_append(text, ", for %.*f%% of the elapsed time", covers < 0.01, 100 * covers);
    if (efficiency->uses_add_pipes)
        string_append(text, "; its add pipes allow %.0f a cycle", efficiency->most_flops_per_cycle);
    string_append(text, "%s.", efficiency->exceeds_peak ? ", which is impossible" : "");
}

char *summary_of_answer(const struct report *report)
{
    const struct efficiency *efficiency = &report->efficiency;
    char *text = string_format("%s: ", efficiency->compute_phases > 1 ? "Compute phases"
                                       : efficiency->compute_phases   ? "Compute phase"
                                                                      : "Overall");
    append_rate_and_clock(&text, &efficiency->row);
    if (isfinite(efficiency->nominal_ghz))
        string_append(&text, " (nominal %.3f GHz)", efficiency->nominal_ghz);
    string_append(&text, ".");
    if (efficiency->flops_per_cycle >= 0.005)
        append_share_of_peak(&text, efficiency, waits_efficiency_covers(report));
    if (report->ranks > 1 && report->job.wall_s > 0) {
        string_append(&text,
                      " The job, while all ranks ran (%.2f-%.2f s): ", report->common.start_s,
                      report->common.end_s);
        append_rate_and_clock(&text, &report->job);
        string_append(&text, ".");
    }
    return text;
}

char *summary_of_mpi(const struct report *report)
{
    struct mpi_summary mpi = waits_in_mpi(report);
    if (!mpi.mpi_s.count)
        return NULL;
    char *text = string_format(
        "MPI: %.0f%% of the ranks' CPU time; by rank, min %.2f s, median %.2f s, max %.2f s.",
        100 * mpi.share, mpi.mpi_s.min, mpi.mpi_s.median, mpi.mpi_s.max);
    if (mpi.asleep_share > least_mentioned_sleep)
        string_append(&text, " That leaves out sleep, in MPI or elsewhere: %.0f%% of their time.",
                      100 * mpi.asleep_share);
    return text;
}

static bool has_counted_function(const struct report *report)
{
    list_each (function, report->functions)
        if (code_is_counted(&function->row))
            return true;
    return false;
}

char *summary_of_sources(const struct report *report)
{
    static const char *const clocks[CLOCK_SOURCES] = { "ref-cycles (cycles over reference cycles)",
                                                       "cycles (over CPU time)",
                                                       "probe (a timed instruction chain)" };
    static const char *const flops[FLOPS_SOURCES] = {
        "n/a",
        "counters",
        "blas (call arguments)",
        "code (counted blocks)",
        "given",
        "counters+code (counters and counted blocks)",
        "blas+code (call arguments and counted blocks)"
    };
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
    string_append(&text, "%s; FLOPs %s", any ? "" : " n/a", flops[tally_flops_source(total)]);
    if (!isnan(tally_flops(total)) && !isnan(tally_coverage(total)))
        string_append(&text, ", coverage %.0f%%", 100 * tally_coverage(total));
    if (!isnan(tally_unhalted(total)))
        string_append(&text, "; %sunhalted counters",
                      tally_loses_cycles(total) ? "effective and " : "");
    if (!isnan(tally_ipc(total)))
        string_append(&text, "; IPC counters");
    if (total->has_mpi || report->total.has_peers)
        string_append(&text, "; %s from samples", total->has_mpi ? "MPI time" : "waiting");
    if (has_counted_function(report))
        string_append(&text, "; by function, time from samples, %s from code",
                      isnan(tally_ipc(total)) ? "bytes and IPC" : "FLOPs and bytes");
    string_append(&text, "; elapsed time from the scheduler%s",
                  report->stacks.waits.count ? ", waits from timed calls" : "");
    string_append(&text, "%s.",
                  isfinite(report->efficiency.nominal_ghz) ? "; nominal TSC rate" : "");
    return text;
}

char *summary_of_stacks(const struct stacks *stacks)
{
    const double least_mentioned = 0.005;
    const struct stack_sums *all = &stacks->tree.nodes.at->total;
    struct wholeness shares = stacks_wholeness(stacks);
    char *text =
        string_format("From %.0f samples of %.3f s of CPU time. %.0f%% of the stacks are whole",
                      all->samples, all->cpu_s, 100 * shares.whole);
    if (shares.with_gap >= least_mentioned)
        string_append(&text, "; %.0f%% have frames left out", 100 * shares.with_gap);
    for (unsigned kind = 0; kind < TREE_FRAME_KINDS; kind++)
        if (shares.cut[kind] >= least_mentioned)
            string_append(&text, "; %.0f%% are cut by %s", 100 * shares.cut[kind],
                          call_tree_marks[kind].cause);
    string_append(&text, ".%s",
                  all->flops > 0 ? " Rates are a thread's."
                                 : " FLOPs are n/a: none were counted here.");
    return text;
}
