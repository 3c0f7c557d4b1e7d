/* What time in the C library, libm, an allocator or a runtime is spent on. The user does not write
 * that code, so a report gives its time to the caller, under these names. */
#ifndef TACHO_MODEL_ACTIVITIES_H
#define TACHO_MODEL_ACTIVITIES_H

#include <stdbool.h>

enum activity {
    ACTIVITY_NONE, /* it is the user's code, or a library's that does the user's work */
    ACTIVITY_FORMATTING,
    ACTIVITY_PARSING,
    ACTIVITY_IO,
    ACTIVITY_ALLOCATION,
    ACTIVITY_COPYING,
    ACTIVITY_STRINGS,
    ACTIVITY_SORTING,
    ACTIVITY_MATHS,
    ACTIVITY_RANDOM,
    ACTIVITY_INTRINSICS,
    ACTIVITY_CLOCK,
    ACTIVITY_LOCKS,
    ACTIVITY_EXCEPTIONS,
    ACTIVITY_LOADING,
    ACTIVITY_PROCESSES,
    ACTIVITY_SPINNING,
    ACTIVITY_PYTHON, /* the interpreter, with no Python frame above it */
    ACTIVITY_MPI,
    ACTIVITY_OPENMP,
    /* These say only whose code it is. */
    ACTIVITY_C_LIBRARY,
    ACTIVITY_CXX_LIBRARY,
    ACTIVITY_FORTRAN_RUNTIME,
    ACTIVITIES,
};

struct activity_names {
    const char *key;    /* for scripts */
    const char *phrase; /* to follow "33% of the CPU time is in main, " */
};

extern const struct activity_names activity_names[ACTIVITIES];

/* By the name of its file. */
enum activity activity_of_module(const char *module);

/* For a function of such a module; ACTIVITY_NONE if its symbol does not tell. */
enum activity activity_of_symbol(const char *symbol);

/* Whether a function is of the system's headers, by its name in the source and its file. Either may
 * be NULL. */
bool code_is_standard(const char *name, const char *file);

/* As the source calls it, such as sprintf for __sprintf_chk. The caller frees it. */
char *activity_call_name(const char *symbol);

/* Whether it is a system call that reads or writes, whatever that is done for. */
bool activity_symbol_transfers(const char *symbol);

/* Whether it only gives back memory or a lock, so that the line to change is where that was taken.
 * Its time then counts this much in the choice of a place. The symbol may be NULL. */
bool activity_symbol_releases(const char *symbol);
#define WEIGHT_OF_A_RELEASE 0.1

static inline bool activity_is_vague(enum activity activity)
{
    return activity == ACTIVITY_NONE || activity >= ACTIVITY_C_LIBRARY;
}

static inline bool activity_is_parallel(enum activity activity)
{
    return activity == ACTIVITY_MPI || activity == ACTIVITY_OPENMP;
}

#endif
