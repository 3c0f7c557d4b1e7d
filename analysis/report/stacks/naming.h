/* Makes the report's call tree of the gathered frames. Inlined functions become frames, and all the
 * addresses of a function under one chain of callers become one node. The interpreter's
 * native frames give way to the Python frames that they work for. */
#ifndef TACHO_REPORT_STACKS_NAMING_H
#define TACHO_REPORT_STACKS_NAMING_H

#include "report/stacks/gathering.h"

/* After functions_list. It gives every function its sums, and lists those that are only inlined,
 * and Python's. */
void stacks_name(struct report *report, struct gathered_stacks *gathered,
                 const struct spots *spots);

#endif
