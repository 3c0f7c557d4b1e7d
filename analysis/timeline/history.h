/* What each thread of one process did and when, on the report's time axis.
 *
 * A record holds cumulative readings, one at each sample. The difference between two neighbours is
 * the work done between them, and becomes a stretch. The figures for any window are the sum of the
 * stretches in it, and a stretch that lies partly inside counts in proportion. */
#ifndef TACHO_TIMELINE_HISTORY_H
#define TACHO_TIMELINE_HISTORY_H

#include "timeline/readings.h"
#include "timeline/window.h"

/* Work that is taken to be spread evenly over a window. */
struct stretch {
    struct window window;
    double latest_end_s; /* the latest end of this and all earlier stretches */
    struct tally tally;
    const struct sample *sample;         /* that ended it, or NULL */
    double calling_share, helping_share; /* of its CPU time: see struct sample */
    double blas_share;                   /* of its CPU time: work for a BLAS call of any thread */
    double short_blas_flops;
    double system_call_s,
        fault_s; /* of its CPU time, as its sample speaks for it: see kernel_work.h */
};

/* Sleep at one place, which is taken to be spread evenly over a window. */
struct sleep {
    struct window window;
    double seconds, calls; /* the second is NAN if unknown */
    double elapsed_s;      /* its part of a report's elapsed time, once that is known */
    uint32_t stack;        /* the number of its node, or 0 */
    enum wait_call call;
    enum wait_kind kind;
    bool is_unfinished, is_estimate;
};

struct thread_history {
    const struct thread_log *log;
    struct interpreter interpreter;
    struct window life;
    double queueing;                /* its queueing_factor */
    double stopped_share;           /* of the CPU time without cycles; NAN if unknown: see duty.h */
    LIST(struct stretch) stretches; /* by start; those of BLAS FLOPs or gaps overlap others */
    LIST(struct sleep) sleeps;      /* see sleeps.h */
};

struct history {
    const struct recording *recording;
    struct window life;
    bool marks_blas_work; /* its samples say whether they were work for a BLAS call */
    bool has_few_samples; /* too few to vouch for its counted code: see coverage.h */
    window_list stops;
    LIST(struct thread_history) threads;
};

/* origin_unix_ns is the report's zero. The passes of accounts.h then complete the stretches. */
void history_build(struct history *history, const struct recording *recording,
                   uint64_t origin_unix_ns, bool flop_counters_are_stuck);
void history_free(struct history *history);

double history_time_of_ns(const struct history *history, uint64_t ns);
/* For seconds since the process started. The result lies within its life. */
double history_time_of_offset(const struct history *history, double offset_s);
struct window history_window_of_call(const struct history *history, const struct call *call);

/* Moves its window into the thread's life and gives it some length, so that however time is cut
 * up, the parts hold all of its work once. */
void thread_history_add(struct thread_history *thread, const struct stretch *stretch);

/* Puts the stretches in order, as the functions below need. */
void thread_history_sort(struct thread_history *thread);

/* The index of the first stretch that can reach into a window with this start. */
size_t thread_history_seek(const struct thread_history *thread, double start_s);

/* The share of a stretch that lies in the window. */
double stretch_share(const struct stretch *stretch, struct window window);

struct tally thread_history_tally(const struct thread_history *thread, struct window window);

/* Adds the thread's work to `count` equal parts of the window. */
void thread_history_spread(const struct thread_history *thread, struct window window,
                           struct tally *bins, size_t count);

#endif
