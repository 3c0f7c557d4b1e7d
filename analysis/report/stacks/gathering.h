/* Merges the stacks of all records into one tree of spots, which are named later.
 *
 * A record's own tree has the weight of every sample, but does not say whose it was or when. So it
 * serves for whole processes, and the samples that were kept serve for a part of one. */
#ifndef TACHO_REPORT_STACKS_GATHERING_H
#define TACHO_REPORT_STACKS_GATHERING_H

#include "report/functions/spots.h"
#include "report/python/frames.h"

/* Which samples the stacks are of, within the report's window. */
struct stack_choice {
    int rank;               /* or -1 */
    const char *thread;     /* its id or its name, or NULL */
    window_list windows;    /* none for all */
    enum grouping grouping; /* unless it is BY_DEFAULT, each group has a root of its own */
};

struct gathered_frame {
    uint32_t parent;
    uint32_t subject; /* its spot or Python place; a group's index; a sleep's call; whether a team
                         is OpenMP's */
    uint32_t python;  /* the nearest Python place at or above it, counted from 1 */
    uint8_t kind, runtimes;
    bool is_in_loop;     /* it is the interpreter's loop itself, once the stacks are named */
    uint32_t node, site; /* in the report's stacks, once they are named */
    double cpu_s, samples, elapsed_s, pacing_s;
    double call_flops;   /* of the BLAS calls that it stands for */
    double spread_flops; /* that are known only by when they were done; once they are
                            apportioned, all that are no call's */
};

/* Sleep, or time in the kernel, under one frame. */
struct gathered_charge {
    uint32_t frame;
    enum charge_type { CHARGE_SLEEP, CHARGE_SYSTEM_CALL, CHARGE_FAULTS } type;
    enum wait_call call;
    struct charge sums; /* and its kind */
};

struct gathered_stacks {
    const struct report *report;
    const struct stack_choice *choice;
    LIST(struct gathered_frame) frames; /* each after its parent; the first is the root */
    struct pair_map numbers;
    LIST(char *) groups;
    LIST(struct gathered_charge) charges;
    struct pair_map charge_numbers;
    double blas_flops; /* of all calls, whether or not a frame has them */
    struct python_frames python;
    bool are_recorded;
    bool has_all_calls; /* once FLOPs are apportioned: no BLAS call is without its callers */
};

struct gathered_stacks gathered_stacks_begin(const struct report *report,
                                             const struct stack_choice *choice);
void gathered_stacks_free(struct gathered_stacks *stacks);

/* report_threads is as process_rows_add left it. */
void stacks_gather(struct gathered_stacks *stacks, const struct record_spots *spots,
                   const struct history *history, const size_t *report_threads);

/* One record's view of the frames. */
struct record_stacks {
    struct gathered_stacks *stacks;
    const struct record_spots *spots;
    uint32_t root;
    uint32_t *parents, *frames; /* of each node; a frame is 0 until it is needed */
    LIST(uint32_t) pending;
};

struct record_stacks record_stacks_open(struct gathered_stacks *stacks,
                                        const struct record_spots *spots);
void record_stacks_close(struct record_stacks *record);

/* The index of its innermost frame. */
uint32_t record_stacks_of_sample(struct record_stacks *record, const struct sample *sample);

#endif
