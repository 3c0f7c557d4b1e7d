/* Ends one turn and begins the next, for all threads at once: see turns/README.md. */
#ifndef TACHO_RUNTIME_TURN_TAKING_H
#define TACHO_RUNTIME_TURN_TAKING_H

#include "sampling/thread_state.h"

/* Without this, counting stays exact whatever it costs. The function leads tiny calls past their
 * hooks, or back through them, and is given the global lock. */
void turn_taking_start(void (*bypass_hooks)(bool bypasses));

/* In each sample. */
void turn_taking_sample(struct thread *self);

/* With the global lock, if only to undo. */
void turn_taking_restore_hooks(void);

#endif
