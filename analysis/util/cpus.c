#include "util/cpus.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>

int list_allowed_cpus(cpu_list *cpus)
{
    cpu_set_t *allowed = must_exist(CPU_ALLOC(MAX_CPUS));
    int error = sched_getaffinity(0, CPU_ALLOC_SIZE(MAX_CPUS), allowed) ? errno : 0;
    for (uint32_t cpu = 0; !error && cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, CPU_ALLOC_SIZE(MAX_CPUS), allowed))
            *list_add(cpus) = cpu;
    CPU_FREE(allowed);
    return error;
}

enum { STACK_BYTES = 256 * 1024 };

int start_pinned_thread(pthread_t *thread, uint32_t cpu, void *(*run)(void *), void *argument)
{
    cpu_set_t *only = must_exist(CPU_ALLOC(MAX_CPUS));
    pthread_attr_t attributes;

    CPU_ZERO_S(CPU_ALLOC_SIZE(MAX_CPUS), only);
    CPU_SET_S(cpu, CPU_ALLOC_SIZE(MAX_CPUS), only);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_attr_setaffinity_np(&attributes, CPU_ALLOC_SIZE(MAX_CPUS), only);
    if (!error)
        error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    CPU_FREE(only);
    return error;
}
