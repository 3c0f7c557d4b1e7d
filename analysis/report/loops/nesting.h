/* Finds a graph's loops and how they nest, as Havlak did (1997). A depth-first search numbers the
 * blocks. An edge back to a block that the search is still in makes that the header of a loop,
 * which holds those of its descendants that lead to such an edge. */
#ifndef TACHO_REPORT_LOOPS_NESTING_H
#define TACHO_REPORT_LOOPS_NESTING_H

#include "report/loops/code_graph.h"

/* Fills in the graph's loops, and each block's. */
void nesting_find(struct code_graph *graph);

#endif
