/* A loop of known FLOP count for each width and precision, with which to prove the counters. */
#ifndef TACHO_CHECK_LOAD_PROOF_KERNELS_H
#define TACHO_CHECK_LOAD_PROOF_KERNELS_H

#include "check/load/kernels.h"

/* It multiplies and adds, and then does both fused if the CPU can. NULL if it lacks that width. */
kernel_fn *proof_kernel(enum width width, enum precision precision);

#endif
