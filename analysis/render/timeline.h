/* What the formats that show a run through time have in common. */
#ifndef TACHO_RENDER_TIMELINE_H
#define TACHO_RENDER_TIMELINE_H

#include "metrics/report.h"

/* When a bin starts. TRACK_BINS gives the end of the last. */
double timeline_start_s(const struct report *report, size_t bin);

/* Figures of one bin, from report->bins or a track's. NAN where nothing was measured. */
typedef double bin_figure_fn(const struct report *report, const struct tally *bin);
bin_figure_fn timeline_ghz, timeline_mflops, timeline_busy_cpus;

/* A thread's label and id, without control characters. The caller frees it. */
char *timeline_thread_label(const struct report *report, size_t thread);

#endif
