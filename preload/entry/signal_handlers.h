/* Puts a relay before each handler that could otherwise tell that we are there, and hides it. */
#ifndef TACHO_ENTRY_SIGNAL_HANDLERS_H
#define TACHO_ENTRY_SIGNAL_HANDLERS_H

#include "base/signals.h"

/* The system call rt_sigaction, as syscall makes it. */
long signal_handlers_change(int number, const struct kernel_action *wanted,
                            struct kernel_action *previous);

#endif
