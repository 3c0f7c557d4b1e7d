/* Whether the numbers in a well-formed record can have come from a real run. */
#ifndef TACHO_READ_CONSISTENCY_H
#define TACHO_READ_CONSISTENCY_H

#include "read/recording.h"

/* Sets end_ns and ticks_per_ns. Returns NULL or what is wrong. */
const char *consistency_check(struct recording *recording);

#endif
