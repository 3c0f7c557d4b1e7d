/* What was measured of one loop, function or library, and the figures that follow.
 *
 * Its time comes from samples, and its work from counted code. Rates are for one second of CPU
 * time, so they are those of one thread. A figure that was not measured is NAN. */
#ifndef TACHO_MODEL_CODE_ROW_H
#define TACHO_MODEL_CODE_ROW_H

#include "model/causes.h"
#include "model/code_study.h"
#include "model/roofs.h"
#include "read/recording.h"
#include "timeline/tally.h"

/* A function with less of the time is listed only for its FLOPs, or by --all. */
#define LEAST_LISTED_SHARE 0.005

/* The sums of the looks that found one pattern: see struct look. */
struct pattern_sums {
    float looks, log_step, used_bytes, accesses;
};

struct code_row {
    struct tally tally; /* of the stretches whose samples were in it, but with its own FLOPs and
                           kernel time */
    double work[WORK_MEASURES];
    double elapsed_s;            /* its part of the elapsed time: see report_elapsed_share */
    double counted_s;            /* the part of its time for which that work was being counted */
    double width_s[FLOP_WIDTHS]; /* sampled time in arithmetic, by the widest vector there */
    double far_samples, near_samples; /* whose data was too large for the caches, or fitted them */
    double avx_samples;               /* at an instruction that only a build for AVX has */
    double staying_samples;           /* taken near their thread's previous one */
    double fault_s;                   /* the part of its time in the kernel that page faults took */
    double pacing_s;                  /* of its time outside the kernel: see report_pacing_share */
    float blas_s;                     /* the part of its time that was work for a BLAS call */
    float denormal_samples;           /* whose thread had met a subnormal number by then */
    float surprises;                  /* of all its looks */
    struct pattern_sums patterns[ACCESS_PATTERNS];
};

/* Of a function or a loop. */
struct code_limits {
    enum code_bound bound;
    struct ceiling ceiling;
    struct code_study study;
};

extern const char *const flop_width_names[FLOP_WIDTHS];

/* With no time. Some of the FLOPs may be estimates. */
struct code_row code_row_of_counts(const double work[WORK_MEASURES], double estimated_flops);

/* Leaves only what samples gave it. */
void code_row_drop_counts(struct code_row *row);

void code_row_add(struct code_row *restrict sum, const struct code_row *restrict part);

/* For a row that rests on the kept samples of a long run: makes its time that of all samples, and
 * leaves its work as it is. `elapsed_share` serves where none was kept. */
void code_row_add_samples(struct code_row *row, double samples, double cpu_s, double elapsed_share);

/* False for a function that only calls others, or that is always inlined. */
static inline bool code_has_work(const struct code_row *row)
{
    return row->tally.cpu_s > 0 || row->tally.flops > 0;
}

/* Whether it has enough of all the time, or of all the FLOPs, to be listed. */
bool code_matters(const struct code_row *row, const struct tally *all);

/* Whether counted code saw most of what it did. */
bool code_is_counted(const struct code_row *row);

/* BOUND_LOWER if a part of its loads and stores ran before it was found. */
enum flops_bound code_bytes_bound(const struct code_row *row);

/* Whether it has the samples for a rate. */
bool code_is_timed(const struct code_row *row);

/* That of most of its FLOPs, or without a count of most of its sampled arithmetic. */
enum precision code_precision(const struct code_row *row);
double code_flops_in_precision(const struct code_row *row, enum precision precision);

/* Whether more of its time is in scalar arithmetic than in vectors, whichever has more FLOPs. */
bool code_runs_scalar(const struct code_row *row);

/* Whether its IPC is so low that the core mostly waits: for data, a result or a branch. */
bool code_stalls(const struct code_row *row);

double code_cpu_s(const struct code_row *row);
double code_flops(const struct code_row *row);
double code_mflops(const struct code_row *row);
double code_work(const struct code_row *row, enum work_measure measure);
double code_bytes(const struct code_row *row);
double code_gb_per_s(const struct code_row *row);
double code_intensity(const struct code_row *row);

/* From counted code, or from the counters in the intervals that end in its samples. Those may hold
 * other code too, so they come first only where its threads stayed from one sample to the next. */
double code_ipc(const struct code_row *row);
const char *code_ipc_source(const struct code_row *row);
double code_counted_ipc(const struct code_row *row);

/* The counters' IPC, only where its threads stayed. */
double code_steady_ipc(const struct code_row *row);

/* The geometric mean, in bytes. */
double pattern_step(const struct pattern_sums *sums);

/* An amount of its counted work, for each cycle of the time in which it was being counted. */
double code_per_cycle(const struct code_row *row, double amount);

double code_flops_at_width(const struct code_row *row, enum work_measure width);

/* The width that has most of its FLOPs, or without a count most of its sampled arithmetic; and that
 * width's share. FLOP_WIDTHS if it shows no arithmetic but strays. */
enum work_measure code_main_width(const struct code_row *row, double *share);

#endif
