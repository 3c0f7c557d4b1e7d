/* What holds a loop or a function back. Each cause has one rule, in diagnosis.c.
 *
 * The model (struct code_cost) says how many cycles the code should take. Where that explains the
 * measured cycles, the cause is the model's tightest limit. Where it does not, the rest needs
 * evidence of its own: the steps and the size of the data, shared cache lines, the branches or the
 * denormal flag. Code that was not counted has no cycles, unless counters give its IPC, so its
 * samples must gather at the instructions that are blamed. */
#ifndef TACHO_FINDINGS_CAUSES_DIAGNOSIS_H
#define TACHO_FINDINGS_CAUSES_DIAGNOSIS_H

#include "model/report.h"

/* However far code is from the model, a fix leaves some of its time. */
#define MOST_GAIN 10.0

struct diagnosis {
    enum code_bound bound; /* BOUND_UNKNOWN where the evidence is thin */
    double gain;           /* how many times faster it should run once fixed, or NAN */
    double pacing_s;       /* that the gain is of: its own, and for a short loop the outer one's */
    char *evidence;        /* to follow "which "; the caller frees it */
    const struct user_line *line;
};

/* Of the loop, or with NULL of its whole function. */
struct diagnosis diagnose(const struct report *report, const struct hot_function *function,
                          const struct hot_loop *loop);

/* In bytes a cycle. Code that moves fewer is too far under that roof to be bound by it. */
double diagnosis_least_memory_rate(const struct report *report);

/* Whether it runs about as fast as the model and its data allow. */
bool diagnosis_finds_it_near_limit(const struct report *report,
                                   const struct hot_function *function);

/* Whether its loops have so little of its time that it is judged as a whole. */
bool diagnosis_takes_it_whole(const struct report *report, const struct hot_function *function);

#endif
