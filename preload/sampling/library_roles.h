/* Which libraries are MPI or an OpenMP runtime, by what they export, and which serve one.
 *
 * A library serves a runtime that needs it, imports from it or has loaded it, directly or through
 * others. It may serve the program too, as the C library does. A runtime reaches any other code
 * only through a pointer that the program gave it: a callback, or the body of a region. */
#ifndef TACHO_SAMPLING_LIBRARY_ROLES_H
#define TACHO_SAMPLING_LIBRARY_ROLES_H

#include <link.h>
#include <stdbool.h>

enum library_role {
    LIBRARY_IS_MPI = 1 << 0,
    LIBRARY_IS_OPENMP = 1 << 1,
    LIBRARY_SERVES_MPI = 1 << 2,
    LIBRARY_SERVES_OPENMP = 1 << 3,
    LIBRARY_SERVES_PROGRAM = 1 << 4, /* known only of one that serves MPI */
};

/* While the process has one thread. */
void library_roles_start(void);

/* Whether it came after the start, so that its _init runs inside dlopen. */
bool library_is_late(const struct link_map *library);

/* From the _init of such a library. */
void library_roles_add(const struct link_map *library, bool mpi_loaded_it);

/* Both are safe in a signal handler. The second gives every role that any library has had. */
unsigned library_roles_of(const struct link_map *library);
unsigned library_roles_seen(void);

/* Whether a function of such a library, when an OpenMP runtime calls it, is a region's body. */
static inline bool roles_can_hold_body(unsigned roles)
{
    return !(roles & (LIBRARY_SERVES_OPENMP | LIBRARY_IS_MPI));
}

static inline bool roles_serve_only_mpi(unsigned roles)
{
    return (roles & (LIBRARY_SERVES_MPI | LIBRARY_SERVES_PROGRAM)) == LIBRARY_SERVES_MPI;
}

#endif
