/* Makes the live report of one run, from recordings that top/recent.h has cut. */
#ifndef TACHO_TOP_LIVE_RUN_H
#define TACHO_TOP_LIVE_RUN_H

#include "symbols/function_finder.h"
#include "top/view.h"

struct recent_process {
    struct recording recording;
    char *path;
    uint64_t start_unix_ns; /* of the process itself */
};

void live_run_build(struct live_run *run, const struct recent_process *processes, size_t count,
                    struct function_finder *finder);

#endif
