/* Splits a run into phases. */
#ifndef TACHO_REPORT_PHASES_PHASES_H
#define TACHO_REPORT_PHASES_PHASES_H

#include "model/report.h"

/* The part of the run in which phases are sought: the window and much around it, so that its
 * margins move no edge. All of a long run would make the bins too wide for a short window. */
struct window phases_context(struct window window, double run_s);

/* How many equal bins phases_find wants for a context: a multiple of REPORT_BINS. */
size_t phases_bin_count(struct window window, size_t threads);

/* Gives the report at most `limit` phases that cover its window, with empty rows. The bins cover
 * the context. code_pages comes from phase_edges_note_code, and queueing from queueing_factor. */
void phases_find(struct report *report, struct window context, const struct tally *bins,
                 const uint64_t *code_pages, size_t count, size_t limit, double queueing);

/* Once their rows are filled: says what kind the phases that do not compute are. */
void phases_name(struct report *report);

#endif
