/* Why a run takes as long as it does. findings/causes/ has the rules. */
#ifndef TACHO_MODEL_CAUSES_H
#define TACHO_MODEL_CAUSES_H

#include "symbols/source_place.h"

/* What holds some code back, or the whole run. Code that is near the limit of the cache or of the
 * vector units has one of the first two as its bound, and no cause. */
#define BOUNDS(X)                     \
    X(CACHE, "cache")                 \
    X(COMPUTE, "compute")             \
    X(MEMORY, "memory")               \
    X(STRIDE, "stride")               \
    X(RANDOM_ACCESS, "random-access") \
    X(LATENCY, "latency")             \
    X(DIVIDE, "divide")               \
    X(DENORMAL, "denormal")           \
    X(SCALAR, "scalar")               \
    X(NARROW, "narrow")               \
    X(UNOPTIMISED, "unoptimised")     \
    X(SHORT_LOOP, "short-loop")       \
    X(BRANCHES, "branches")           \
    X(INTEGER, "integer")             \
    X(LIBM, "libm")                   \
    X(ALLOCATION, "allocation")       \
    X(COPYING, "copying")             \
    X(SLOW_BLAS, "slow-blas")         \
    X(TINY_CALLS, "tiny-calls")       \
    X(PAGE_FAULTS, "page-faults")     \
    X(IO, "io")                       \
    X(SLEEP, "sleep")                 \
    X(LOCK, "lock")                   \
    X(SHARING, "sharing")             \
    X(INTERPRETER, "interpreter")     \
    X(MPI, "mpi")

#define BOUND_ENUMERATOR(name, word) BOUND_BY_##name,
enum code_bound { BOUND_UNKNOWN, BOUNDS(BOUND_ENUMERATOR) CODE_BOUNDS };

extern const char *const code_bound_names[CODE_BOUNDS]; /* NULL for BOUND_UNKNOWN */

struct ranked_cause {
    const char *word;      /* the name of a bound, or the code of a verdict */
    char *function, *file; /* the user's; NULL if unknown */
    int line;
    double share, saving; /* of the elapsed time; the second is NAN if no fix can be costed */
    char *message;
    bool is_verdict; /* so its message is among the findings too */
};

/* The largest saving first. */
typedef LIST(struct ranked_cause) cause_list;

/* Such as "stride at model.f90:22". The caller frees it. */
char *cause_label(const struct ranked_cause *cause);

/* The first that is no verdict, or NULL. */
const struct ranked_cause *causes_first_in_code(cause_list causes);

void causes_free(cause_list *causes);

#endif
