/* Keeps PAPI and libpfm from ending the program or writing to its output.
 *
 * They exit when a file cannot be opened, assert, and use memory that they failed to get. At any
 * such point we jump out of the call instead. That may leave their locks held and their tables half
 * built, so PAPI is then given up: only sets that already run can still be read. */
#ifndef TACHO_PMU_PAPI_GUARD_H
#define TACHO_PMU_PAPI_GUARD_H

#include "loader/namespace.h"

/* Any of PAPI's functions that returns a status. None that we use has more arguments. */
typedef int papi_fn(long, long, long);

bool papi_guard_install(const struct isolated_library *papi);

/* Returns the function's status, or PAPI_EBUG if it had to be left. */
int papi_guard_call(papi_fn *function, long a, long b, long c);

/* Why PAPI was given up, with the remedy; NULL if it was not. */
const char *papi_guard_failure(void);

#endif
