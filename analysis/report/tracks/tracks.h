/* Chooses which hosts, processes and threads get a track and how fine each is, and fills them from
 * the records one at a time. Whatever the size of the job, they stay small enough for a page. */
#ifndef TACHO_REPORT_TRACKS_TRACKS_H
#define TACHO_REPORT_TRACKS_TRACKS_H

#include "model/report.h"
#include "timeline/history.h"

struct track_filler;

/* The report must be finished, and have its thread order. */
struct track_filler *track_filler_create(struct report *report);

/* report_threads has the index of each of the history's threads, or SIZE_MAX. */
void track_filler_add(struct track_filler *filler, const struct history *history,
                      const size_t *report_threads);
void track_filler_free(struct track_filler *filler);

#endif
