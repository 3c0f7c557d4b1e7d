/* One region in one process: how long it was open, and what each thread did meanwhile. */
#ifndef TACHO_REPORT_REGIONS_REGION_ROWS_H
#define TACHO_REPORT_REGIONS_REGION_ROWS_H

#include "model/report.h"
#include "timeline/history.h"

struct region_use {
    size_t thread; /* index in the history */
    const struct credit *credit;
};

struct region_uses {
    bool is_blas, only_waits;
    LIST(struct region_use) credits;
    window_list listed_calls;
};

struct region_rows {
    double calls, wall_s;
    struct window extent; /* from the first entry to the last exit */
    thread_rows threads;  /* indexed as in the history */
};

/* An array with an entry for each region id. */
struct region_uses *region_uses_collect(const struct history *history);
void region_uses_free(struct region_uses *uses, size_t count);

struct region_rows region_rows_whole(const struct history *history, struct region_uses *uses);
struct region_rows region_rows_in_window(const struct history *history, struct region_uses *uses,
                                         struct window window);

/* Puts first the thread with the most CPU time in its own calls. */
void region_rows_sort(thread_rows *threads);

#endif
