/* Splits a run into phases. */
#ifndef TACHO_METRICS_PHASES_H
#define TACHO_METRICS_PHASES_H

#include "metrics/report.h"

/* How many equal bins phases_find wants for a window: a multiple of TRACK_BINS. */
size_t phases_bin_count(struct window window, size_t threads);

/* Gives the report at most `limit` phases that cover its window, with empty rows.
 * code_pages comes from phase_edges_note_code, and queueing from queueing_factor. */
void phases_find(struct report *report, const struct tally *bins, const uint64_t *code_pages,
                 size_t count, size_t limit, double queueing);

/* Once their rows are filled: says what kind the phases that do not compute are. */
void phases_name(struct report *report);

#endif
