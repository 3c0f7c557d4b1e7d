/* What one thread did that a peer did not, from the samples of both. */
#ifndef TACHO_REPORT_PARALLEL_EXTRA_WORK_H
#define TACHO_REPORT_PARALLEL_EXTRA_WORK_H

#include "findings/imbalance.h"
#include "symbols/function_finder.h"
#include "timeline/history.h"

struct worker {
    const struct recording *recording;
    const struct thread_history *thread;
};

/* With a region, only the work in it counts. The caller frees the function's name. */
struct extra_work extra_work_of(struct worker laggard, struct worker peer,
                                const struct parallel_region *region, struct window window,
                                struct function_finder *finder);

#endif
