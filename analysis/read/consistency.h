/* Whether the numbers in a well-formed record can have come from a real run. */
#ifndef TACHO_READ_CONSISTENCY_H
#define TACHO_READ_CONSISTENCY_H

#include "read/recording.h"
#include "shared/record.h"

/* Sets end_ns. exit_ns is 0 if the process did not end. Returns NULL or what is wrong. */
const char *consistency_check(struct recording *recording, uint64_t exit_ns);

/* Sets ticks_per_ns from the time when the file was opened and the header's latest time, or a
 * later sample's. Returns NULL or what is wrong. */
const char *consistency_set_tick_rate(struct recording *recording, struct record_time opened,
                                      struct record_time latest);

#endif
