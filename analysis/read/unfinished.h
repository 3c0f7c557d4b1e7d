/* The end of a process that could not record it: one that was killed, or still runs.
 *
 * Its threads' readings stop at their last samples. But a thread that takes no sample is not
 * running, so it slept on until the latest moment at which the process is known to have lived. */
#ifndef TACHO_READ_UNFINISHED_H
#define TACHO_READ_UNFINISHED_H

#include "read/recording.h"

/* Moves the ends of the recording and of its threads, and lists the waits that were open. */
void unfinished_extend(struct recording *recording);

#endif
