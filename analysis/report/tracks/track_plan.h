/* Which hosts, processes and threads get a track, and how fine each is. Whatever the size of the
 * job, the tracks together stay small enough for a page. */
#ifndef TACHO_REPORT_TRACKS_TRACK_PLAN_H
#define TACHO_REPORT_TRACKS_TRACK_PLAN_H

#include "model/report.h"

struct step_range {
    size_t first, end;
};

/* The steps that a stretch of time can reach into. */
struct step_range track_plan_steps_of(const struct tracks *tracks, struct window window);

/* Makes the report's tracks, with empty bins, from its lineup. For each thread it returns the index
 * of the innermost track that sums it. The caller frees those. */
size_t *track_plan_make(struct report *report);

#endif
