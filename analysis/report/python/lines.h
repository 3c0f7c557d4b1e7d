/* Gives the time, the FLOPs and the sleep under Python's frames to their functions and lines.
 *
 * The interpreter's file also holds the built-ins, such as sorting and regular expressions, and in
 * a stripped one nothing tells those from the helpers of its loop. But a line that runs bytecode
 * comes back to the loop itself all the time. So a line's time in that file is the interpreter's
 * up to a multiple of its time in the loop, and the rest is native. */
#ifndef TACHO_REPORT_PYTHON_LINES_H
#define TACHO_REPORT_PYTHON_LINES_H

#include "report/stacks/charges.h"

/* After the waits are listed. It fills in the rows of the Python functions, and marks the native
 * frames that work for them. There is a lineage for each node. */
void python_lines_list(struct report *report, const struct gathered_stacks *gathered,
                       const struct lineage *lineages);

#endif
