/* Region accounting: what each thread did while each hooked function was open.
 *
 * calls.h keeps a thread's open calls, credit.h gives them its work, and blas_call.h reads FLOPs
 * from arguments. This joins them to the lives and samples of threads, which know nothing of
 * regions. */
#ifndef TACHO_REGIONS_ACCOUNTING_H
#define TACHO_REGIONS_ACCOUNTING_H

#include "sampling/thread_observer.h"

extern const struct thread_observer region_accounting;

#endif
