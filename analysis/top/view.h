/* What the running processes did between two looks: a report of that time for each run. */
#ifndef TACHO_TOP_VIEW_H
#define TACHO_TOP_VIEW_H

#include "model/report.h"

/* In rising order: a process is as active as its most active thread. */
enum activity {
    ACTIVITY_ENDED,   /* only a thread, whose work still counts for its process */
    ACTIVITY_IDLE,    /* it ran too little to be sampled */
    ACTIVITY_UNKNOWN, /* it is not sampled, or too seldom to tell */
    ACTIVITY_RUNNING,
};

/* What a live view has about a thread or a process, beside its row in the report. */
struct live_state {
    enum activity activity;
    char *function;        /* the hottest, as in the source; NULL without samples */
    double function_share; /* of the samples */
};

struct live_process {
    struct live_state state;
    char *record; /* its path */
    bool is_wrapper;
};

struct live_run {
    struct report report;                /* its findings are only verdicts */
    LIST(struct live_state) threads;     /* one for each of the report's */
    LIST(struct live_process) processes; /* likewise */
};

struct live_view {
    double length_s;
    LIST(struct live_run) runs;
    finding_list findings; /* on records that could not be read */
};

extern const char *const activity_names[];

void live_view_free(struct live_view *view);

#endif
