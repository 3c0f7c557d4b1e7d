#include "render/timeline.h"

#include "util/strings.h"

static double bin_length_s(const struct report *report)
{
    return window_length(report->window) / TRACK_BINS;
}

double timeline_start_s(const struct report *report, size_t bin)
{
    return report->window.start_s + (double)bin * bin_length_s(report);
}

double timeline_ghz(const struct report *report, const struct tally *bin)
{
    (void)report;
    return tally_ghz(bin);
}

double timeline_mflops(const struct report *report, const struct tally *bin)
{
    return row_mflops(&(struct row){ .wall_s = bin_length_s(report), .tally = *bin });
}

double timeline_busy_cpus(const struct report *report, const struct tally *bin)
{
    return ratio(bin->cpu_s, bin_length_s(report));
}

char *timeline_thread_label(const struct report *report, size_t thread)
{
    char *name = report_thread_label(report, thread), *label = string_printable(name, "");
    string_append(&label, " %u", report->threads.at[thread].tid);
    free(name);
    return label;
}
