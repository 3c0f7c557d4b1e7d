/* PAPI event sets of the selected events, for threads to count with.
 *
 * Building and freeing one costs more than starting a thread, so a few are kept and passed from
 * thread to thread. To PAPI a set runs from the moment it is built; whom it counts depends on the
 * group whose counts answer its reads. All of this needs the global lock. */
#ifndef TACHO_PMU_SET_POOL_H
#define TACHO_PMU_SET_POOL_H

#include "pmu/papi_calls.h"

struct papi_set {
    int number;
    bool is_kept; /* never to be freed: PAPI lets only the thread that built a set free all of it */
    struct handle_list handles;
};

/* A thread takes only one in its life. */
bool set_pool_take(struct papi_set *set);

/* Whether the limit on sets is reached, with all of them taken. */
bool set_pool_is_exhausted(void);

/* By the thread that took it. */
void set_pool_give_back(struct papi_set *set);

/* The same by any thread. The set is kept, however many there are. */
void set_pool_keep(struct papi_set *set);

#endif
