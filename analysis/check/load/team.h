/* A thread on each of some cores, all running one loop at the same time. */
#ifndef TACHO_CHECK_LOAD_TEAM_H
#define TACHO_CHECK_LOAD_TEAM_H

#include "check/load/kernels.h"
#include "check/load/stream_kernels.h"
#include "check/node/topology.h"

/* One of the two is set. */
struct team_loop {
    kernel_fn *arithmetic;
    stream_fn *stream;
};

struct round_result {
    double rate;   /* GFLOPS or GB/s: each thread's over its CPU time, summed */
    double on_cpu; /* the share of the round in which the threads ran */
};

struct team;

/* Each thread fills STREAM_ARRAYS arrays of about this size itself, so that they are in its NUMA
 * node. Returns NULL, with errno set, if it cannot have the threads or the memory. */
struct team *team_start(core_places cores, double array_bytes);

/* The threads warm up for the first fifth of the round, which is not timed. */
struct round_result team_run_round(struct team *team, struct team_loop loop, double seconds);

void team_stop(struct team *team);

#endif
