/* Keeps samples from threads whose own storage has a protection key.
 *
 * As the kernel starts a signal handler, it takes away the right to every key but 0, and then
 * writes to the thread's area for restartable sequences. If that fails it kills the process, before
 * any handler can act. */
#ifndef TACHO_RUNTIME_KEYED_STORAGE_H
#define TACHO_RUNTIME_KEYED_STORAGE_H

#include "sampling/thread_state.h"

/* Before the program gives these pages a key. */
void keyed_storage_add(struct span pages);

bool keyed_storage_holds(const struct thread *thread);

#endif
