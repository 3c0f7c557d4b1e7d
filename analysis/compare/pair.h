/* The same part of two runs, and the change in its rate split into causes.
 *
 *   MFLOPS = 1000 x GHz x FLOPs per cycle x CPUs busy
 *
 * so the ratios of the three causes multiply to the ratio of the rates. The clock is the effective
 * one where that is known, so that cycles lost to throttling are put down to it. */
#ifndef TACHO_COMPARE_PAIR_H
#define TACHO_COMPARE_PAIR_H

#include "model/report.h"

enum side { SIDE_A, SIDE_B, SIDES };

enum factor { FACTOR_CLOCK, FACTOR_PER_CYCLE, FACTOR_ON_CPU, FACTORS };

enum part_kind { PART_SPAN, PART_THREAD, PART_FUNCTION, PART_WAIT, PART_REGION };

struct pair {
    enum part_kind kind;
    char *name;
    const char *display_name; /* NULL unless it is a function with a symbol, or a region */
    const char *module;       /* of a function */
    bool is_in[SIDES];
    bool lack_is_zero; /* the run that lacks it would have had samples in it, if it took time */
    bool is_exclusive; /* there is evidence that only one run has it */
    bool only_waits;   /* a function whose time is also a wait's */
    bool is_python;
    struct row rows[SIDES];
    double instructions[SIDES];                 /* of a function's counted code, or 0 */
    double calls[SIDES];                        /* of a region */
    const struct thread_report *threads[SIDES]; /* only in a pair of threads */
};

typedef LIST(struct pair) pair_list;

/* B over A; NAN where either lacks the figure, or has only a part of it. */
struct ratios {
    double wall, cpu, flops, mflops, factors[FACTORS];
};

extern const char *const side_names[SIDES];
extern const char *const part_kind_names[];

const char *pair_label(const struct pair *pair);

/* NAN for a side that the pair is not in. */
double pair_wall_s(const struct pair *pair, enum side side);
double pair_mflops(const struct pair *pair, enum side side);
double pair_factor(const struct pair *pair, enum side side, enum factor factor);

enum flops_bound pair_bound(const struct pair *pair, enum side side);

/* Whether the effective clock of either side is well below its unhalted one. */
bool pair_loses_cycles(const struct pair *pair);

/* Whether its count is only a lower bound, on which no ratio may rest. */
bool pair_is_partial(const struct pair *pair, enum side side);

/* The name of the run that alone has it, or NULL. */
const char *pair_only_in(const struct pair *pair);

/* B's seconds less A's. NAN if one run lacks it for want of samples, names or a hook. */
double pair_change_s(const struct pair *pair);

struct ratios pair_ratios(const struct pair *pair);

/* Whether two amounts with this ratio are as good as equal. False for NAN. */
bool ratio_is_even(double b_over_a);

/* Whether its rates can be held against each other: both runs have it, and it is not known to do
 * other work, unless in the same time or CPU time, as a benchmark does that runs by the clock. */
bool pair_is_alike(const struct pair *pair);

/* How much its rate changed in either direction, or its clock if it has no rate. */
double pair_size_of_change(const struct pair *pair);

#endif
