/* Fills a finished report's tracks, from its records one at a time. */
#ifndef TACHO_REPORT_TRACKS_TRACKS_H
#define TACHO_REPORT_TRACKS_TRACKS_H

#include "model/report.h"
#include "timeline/history.h"

struct track_filler;

struct track_filler *track_filler_create(struct report *report);
void track_filler_add(struct track_filler *filler, const struct process_report *process,
                      const struct history *history);
void track_filler_free(struct track_filler *filler);

#endif
