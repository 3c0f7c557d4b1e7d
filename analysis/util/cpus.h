/* The CPUs that this process may use, and threads that stay on one. */
#ifndef TACHO_UTIL_CPUS_H
#define TACHO_UTIL_CPUS_H

#include "util/list.h"

#include <pthread.h>
#include <stdint.h>

enum { MAX_CPUS = 8192 };

typedef LIST(uint32_t) cpu_list;

/* Both return 0 or an error number. */
int list_allowed_cpus(cpu_list *cpus);
int start_pinned_thread(pthread_t *thread, uint32_t cpu, void *(*run)(void *), void *argument);

#endif
