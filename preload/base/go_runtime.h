/* Recognises Go code. Its runtime takes over the signal stack that it finds, and must know every
 * address that its threads can be stopped at. */
#ifndef TACHO_BASE_GO_RUNTIME_H
#define TACHO_BASE_GO_RUNTIME_H

#include "base/module.h"

/* Whether the initial contents of a writable segment, in memory or in a mapped file, are Go's. */
bool go_runtime_in_data(struct span data);

/* Safe in a signal handler. */
bool go_runtime_in(const struct module *module);

#endif
