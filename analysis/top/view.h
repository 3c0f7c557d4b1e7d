/* What the running processes did between two looks: a report of that time for each run. */
#ifndef TACHO_TOP_VIEW_H
#define TACHO_TOP_VIEW_H

#include "model/report.h"
#include "top/blocked.h"

#include <stdio.h>

/* In rising order: a process is as active as its most active thread. */
enum liveliness {
    LIVE_ENDED,   /* only a thread, whose work still counts for its process */
    LIVE_IDLE,    /* it ran too little to be sampled */
    LIVE_UNKNOWN, /* it is not sampled, or too seldom to tell */
    LIVE_RUNNING,
};

/* What a live view has about a thread or a process, beside its row in the report. */
struct live_state {
    enum liveliness activity;
    char *function;           /* the hottest, as in the source; NULL without samples */
    double function_share;    /* of the samples */
    struct blockage blockage; /* of an idle thread */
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
    cause_list causes;                   /* of the run so far; they belong to top/diagnoses.h */
};

struct live_view {
    double length_s;
    LIST(struct live_run) runs;
    finding_list findings; /* on records that could not be read */
};

extern const char *const liveliness_names[];

void live_view_free(struct live_view *view);

struct recent_process {
    struct recording recording;
    char *path;
    uint64_t start_unix_ns; /* of the process itself */
    pid_t pid;              /* as we see it */
};

/* Makes the report of one run, from recordings that top/recent.h has cut. */
void live_run_build(struct live_run *run, const struct recent_process *processes, size_t count,
                    struct function_finder *finder);

struct live_layout {
    size_t lines, columns;  /* that the table may take */
    enum grouping grouping; /* BY_THREAD, BY_RANK, or BY_DEFAULT for threads if they fit */
    bool colour, everything;
    bool has_paths; /* the user named some */
};

void render_live_table(const struct live_view *view, const struct live_layout *layout, FILE *out);
void render_live_json(const struct live_view *view, FILE *out);

#endif
