/* Gives PAPI its thread-local variables from our own static storage. The dynamic loader would
 * get them from the program's malloc, at times from inside our signal handler. */
#ifndef TACHO_PMU_PAPI_STORAGE_H
#define TACHO_PMU_PAPI_STORAGE_H

#include "loader/namespace.h"

/* PAPI 7.2 has about 100 bytes of them, and its appio component 360 more. */
enum { PAPI_STORAGE_BYTES = 512, PAPI_STORAGE_ALIGNMENT = 32 };

struct papi_storage {
    _Alignas(PAPI_STORAGE_ALIGNMENT) char bytes[PAPI_STORAGE_BYTES];
};

/* Call before any of PAPI's functions, on the thread that loaded the first tool. False if its
 * variables do not fit. */
bool papi_storage_provide(const struct isolated_library *papi);

/* Together, these undo what the calls between them did to the calling thread's variables. */
void papi_storage_save(struct papi_storage *copy);
void papi_storage_restore(const struct papi_storage *copy);

#endif
