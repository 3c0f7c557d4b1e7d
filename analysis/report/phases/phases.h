/* Splits a run into phases. The head of phases.c gives the method. */
#ifndef TACHO_REPORT_PHASES_PHASES_H
#define TACHO_REPORT_PHASES_PHASES_H

#include "model/report.h"
#include "report/survey/survey.h"
#include "timeline/history.h"

struct phase_finder {
    struct report *report;
    /* Where phases are sought: the window and much around it, so that its margins move no edge. All
     * of a long run would make the bins too wide for a short window. */
    struct window context;
    struct tally *bins;   /* equal parts of that */
    uint64_t *code_pages; /* for each bin, a page of code that a thread worked in, or 0 */
    float *stalled_s;     /* and the part of its CPU time in which no code seems to have run */
    size_t count, most_phases;
    double ran_ns, queued_ns;
};

/* A coarse finder has no more bins than the samples can fill. */
struct phase_finder phase_finder_begin(struct report *report, const struct survey *survey,
                                       bool is_coarse);

/* For each process that lived in the context. */
void phase_finder_add(struct phase_finder *finder, const struct history *history);

/* Fills the report's bins, and gives it phases that cover its window, with empty rows. */
void phase_finder_end(struct phase_finder *finder);

/* Once their rows are filled: says what kind the phases that do not compute are. */
void phases_name(struct report *report);

#endif
