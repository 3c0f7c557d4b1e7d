/* The one model that every renderer draws from. Times are seconds from the start of the first
 * process; a number that was not measured is NAN; all text is valid UTF-8. */
#ifndef TACHO_METRICS_REPORT_H
#define TACHO_METRICS_REPORT_H

#include "metrics/findings.h"
#include "metrics/tally.h"
#include "metrics/window.h"
#include "util/list.h"

struct event_count {
    const char *name;
    double count;
    bool asked_for;
};

struct thread_report {
    uint32_t process; /* index in the report */
    uint32_t tid;
    char *name;
    struct window life;
    struct row row;
    uint32_t cpu;     /* where it ran most */
    double cpu_share; /* of its samples, those taken there */
    int core, socket; /* -1 if unknown */
    double migrations, voluntary_switches, involuntary_switches, wait_s, stolen_s;
    bool exact_wait; /* else wait_s is a lower bound from samples */
    bool is_busy;    /* else tables fold it away */
    LIST(struct event_count) events;
};

struct process_report {
    char *host, *program, *run;
    char *cpu_model;     /* empty if unknown */
    char *command;       /* the arguments, with spaces between */
    char *shell_command; /* the same, quoted for a shell */
    uint32_t pid, parent_pid;
    int rank;       /* -1 unless this process is the rank itself */
    int under_rank; /* the rank that it is or belongs to, or -1 */
    bool complete;
    double nominal_ghz, throttled_s;
    enum flops_mode flops_mode;
    struct record_cpu cpu;
    char pmu[32];
    struct window life;
    struct row row;
    size_t first_thread, thread_count;
};

struct thread_row {
    size_t thread; /* index in the report */
    struct row row;
};

typedef LIST(struct thread_row) thread_rows;

struct region_report {
    char *name;
    double calls;
    struct row row;
    thread_rows threads;
};

enum phase_kind { PHASE_COMPUTE, PHASE_SERIAL, PHASE_PARALLEL, PHASE_IDLE };

struct phase_report {
    enum phase_kind kind;
    struct window window;
    struct row row;
    thread_rows threads;
};

enum grouping { BY_THREAD, BY_RANK, BY_HOST, BY_CORE, BY_SOCKET, GROUPINGS, BY_DEFAULT };

/* The busy threads that share a host, a rank, a core or a socket. */
struct group_report {
    char *name;
    size_t threads;
    struct row row;
};

typedef LIST(struct group_report) group_reports;

struct hot_function {
    char *name, *module;
    double share; /* of the sampled CPU time */
};

/* How well the cores were used: in the compute phases, or in the whole run if it has none. */
struct efficiency {
    struct row row;
    size_t compute_phases;
    double nominal_ghz;
    double flops_per_cycle, peak_flops_per_cycle; /* for one physical core */
    double share_of_peak, share_of_nominal_peak;
    bool is_single;
    bool exceeds_peak; /* by more than measuring explains: the count or the clock is wrong */
};

enum { TRACK_BINS = 240, MAX_TRACKS = 512, MAX_LISTED_CALLS = 100000 };

/* A thread through time, in TRACK_BINS equal parts of the report's window. */
struct track {
    size_t thread;
    struct tally *bins;
};

struct listed_call {
    size_t thread;
    const char *region;
    struct window window;
    double flops;
};

struct report {
    struct window window;
    struct row total;
    struct efficiency efficiency;
    LIST(struct process_report) processes; /* in order of their start */
    LIST(struct thread_report) threads;
    LIST(struct region_report) regions; /* longest first */
    LIST(struct phase_report) phases;
    LIST(struct hot_function) functions; /* hottest first */
    finding_list findings;

    size_t hosts, ranks;
    struct window common; /* while every rank was running; empty without ranks */
    struct row job;       /* all threads in that window */
    enum grouping grouping;
    group_reports groups; /* empty for BY_THREAD */

    struct tally bins[TRACK_BINS]; /* all threads through time */
    LIST(struct track) tracks;     /* these two only if asked for */
    LIST(struct listed_call) calls;

    LIST(char *) event_names; /* owns what event_count points to */
};

extern const char *const phase_kind_names[];
extern const char *const grouping_names[GROUPINGS];

const struct process_report *report_process_of(const struct report *report, size_t thread);

/* The process that used the most CPU time. */
const struct process_report *report_busiest_process(const struct report *report);

/* A thread's name, with its host and rank where the report has several. The caller frees it. */
char *report_thread_label(const struct report *report, size_t thread);

void report_free(struct report *report);

#endif
