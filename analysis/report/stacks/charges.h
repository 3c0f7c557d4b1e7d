/* Gives sleep, and time in the kernel, to the lines of the user's that led to them. */
#ifndef TACHO_REPORT_STACKS_CHARGES_H
#define TACHO_REPORT_STACKS_CHARGES_H

#include "report/stacks/gathering.h"

/* What lies above a node, by the indices of nodes; 0 for none. */
struct lineage {
    uint32_t user;   /* the nearest frame of the user's, which may be itself */
    uint32_t python; /* the Python frame that has its time: see python_lines.h */
    uint32_t below;  /* the child of that on the way here */
    uint32_t host;   /* the nearest that is not inlined, which may be itself */
    uint32_t entry;  /* in a library: its frame by which the stack came in */
    enum activity activity;
};

/* Lists the waits and the kernel times. There is a lineage for each node. */
void charges_list(struct stacks *stacks, const struct gathered_stacks *gathered,
                  const struct lineage *lineages);

#endif
