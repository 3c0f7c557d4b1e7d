/* A solve begins and ends with work that has no arithmetic, such as swapping rows. That work is
 * known by where it runs: in code that the solve uses, and that the rest of the run does not. */
#ifndef TACHO_REPORT_PHASES_PHASE_EDGES_H
#define TACHO_REPORT_PHASES_PHASE_EDGES_H

#include "timeline/history.h"

/* Notes for each of `count` equal bins a page of code that the thread worked in. 0 means none. */
void phase_edges_note_code(const struct thread_history *thread, struct window window,
                           uint64_t *pages, size_t count);

/* Moves the edges of the compute phases outward over such work, by at most `reach` bins.
 * A positive vote marks a bin with arithmetic. */
void phase_edges_extend(bool *computes, const uint64_t *pages, const double *votes, size_t count,
                        size_t reach);

#endif
