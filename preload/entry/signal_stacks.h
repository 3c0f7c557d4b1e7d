/* Hides our alternate signal stack, and keeps samples off one of the program's that is too small.
 */
#ifndef TACHO_ENTRY_SIGNAL_STACKS_H
#define TACHO_ENTRY_SIGNAL_STACKS_H

#include <signal.h>

/* sigaltstack, as the program should see it. */
int signal_stacks_change(const stack_t *wanted, stack_t *previous);

#endif
