/* Records the libraries that samples land in, so that a report can name the code. */
#ifndef TACHO_RUNTIME_MODULES_SEEN_H
#define TACHO_RUNTIME_MODULES_SEEN_H

#include <stdint.h>

/* Safe in a signal handler, for an address that the calling thread is running at. */
void modules_seen_add(uintptr_t pc);

void modules_seen_after_fork(void);

#endif
