/* The graphs of all records. Processes that run the same code have the same graphs, so their counts
 * are added up, and solved once. */
#ifndef TACHO_REPORT_LOOPS_COUNTED_GRAPHS_H
#define TACHO_REPORT_LOOPS_COUNTED_GRAPHS_H

#include "report/functions/spots.h"
#include "report/loops/code_graph.h"

struct counted_graph {
    uint32_t module; /* among the spots' */
    struct code_graph graph;
};

/* A zeroed one is ready. */
struct counted_graphs {
    LIST(struct counted_graph) all;
    struct pair_map numbers;
};

void counted_graphs_add(struct counted_graphs *graphs, const struct record_spots *record,
                        const struct report *report);

void counted_graphs_free(struct counted_graphs *graphs);

#endif
