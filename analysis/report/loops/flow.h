/* Works out the counts that had no counter. A thread leaves each place in a graph as often as it
 * arrives there, so wherever all but one of the flows through a place are known, that one follows.
 * preload/counting/counter_plan.h has put the counters where this is enough for the blocks. */
#ifndef TACHO_REPORT_LOOPS_FLOW_H
#define TACHO_REPORT_LOOPS_FLOW_H

#include "report/loops/code_graph.h"

/* Gives every block its runs, and those edges theirs that follow. */
void flow_solve(struct code_graph *graph);

struct loop_counts {
    double trips, entries;
};

/* After that. */
struct loop_counts flow_through_loop(const struct code_graph *graph, int loop);

#endif
