/* Puts the FLOPs under their callers.
 *
 *   BLAS calls    are exact down to the call. Within it they go to the functions that did them.
 *   Counted code  is exact for each function, and goes to its callers in proportion to their time.
 *   Counters      go by time alone: see gathering.c.
 *
 * BLAS calls whose callers were not seen go where the kernels' time has no call to account for it.
 */
#ifndef TACHO_REPORT_STACKS_APPORTIONING_H
#define TACHO_REPORT_STACKS_APPORTIONING_H

#include "report/stacks/gathering.h"

/* The tree must be in order, and the gathered frames have their nodes. */
void stacks_apportion_flops(struct report *report, struct gathered_stacks *gathered,
                            const struct spots *spots);

#endif
