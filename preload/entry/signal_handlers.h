/* Puts a relay before each handler that could otherwise tell that we are there, and hides it.
 * Hides our alternate stack too, and keeps samples off one of the program's that is too small. */
#ifndef TACHO_ENTRY_SIGNAL_HANDLERS_H
#define TACHO_ENTRY_SIGNAL_HANDLERS_H

#include "base/signals.h"

/* The system call rt_sigaction, as syscall makes it. */
long signal_handlers_change(int number, const struct kernel_action *wanted,
                            struct kernel_action *previous);

/* sigaltstack, as the program should see it. */
int signal_handlers_change_stack(const stack_t *wanted, stack_t *previous);

#endif
