/* own_counters: spins for 0.9 s, and during the middle third counts its own reference cycles and
 * double-precision FLOPs with PAPI. Prints {"ref_cycles", "flops", "counting_s"}, or fails if PAPI
 * does. The last is the CPU time for which it had events. */
#include "../common/spin.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

static void must(int status)
{
    if (status >= PAPI_OK)
        return;
    fprintf(stderr, "own_counters: %s\n", PAPI_strerror(status));
    exit(1);
}

int main(void)
{
    int set = PAPI_NULL;
    long long counts[2];

    must(PAPI_library_init(PAPI_VER_CURRENT));
    spin(0.3);
    must(PAPI_create_eventset(&set));
    double start_s = thread_cpu_s();
    must(PAPI_add_event(set, PAPI_REF_CYC));
    must(PAPI_add_event(set, PAPI_DP_OPS));
    must(PAPI_start(set));
    spin(0.3);
    must(PAPI_stop(set, counts));
    double counting_s = thread_cpu_s() - start_s;
    spin(0.3);
    printf("{\"ref_cycles\": %lld, \"flops\": %lld, \"counting_s\": %f}\n", counts[0], counts[1],
           counting_s);
    return 0;
}
