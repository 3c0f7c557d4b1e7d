/* Gives PAPI its thread-local variables from our own static storage. The dynamic loader would
 * get them from the program's malloc, at times from inside our signal handler. */
#ifndef TACHO_COUNTERS_PAPI_STORAGE_H
#define TACHO_COUNTERS_PAPI_STORAGE_H

#include "base/toolbox.h"

/* Call before any of PAPI's functions, on the thread that loaded the first tool. */
void papi_storage_provide(const struct tool *papi);

#endif
