/* Reads a BLAS or LAPACK call's arguments, and tells whether it is part of another call. */
#ifndef TACHO_REGIONS_BLAS_CALL_H
#define TACHO_REGIONS_BLAS_CALL_H

#include "isa/detour.h"
#include "regions/blas_routines.h"
#include "regions/call_state.h"

/* Whether an open call already accounts for this one. Another thread's does if this thread was
 * started during it, or if this call comes from its LAPACK library or touches its matrix. */
bool blas_call_is_nested(const struct thread *thread, const struct diverted_call *call,
                         struct blas_name name);

/* Gives the newest frame its FLOPs. library is the module that defines the routine. */
void blas_call_describe(struct thread *thread, const struct diverted_call *call,
                        struct blas_name name, struct span library, struct call_frame *frame,
                        bool is_outermost);

#endif
