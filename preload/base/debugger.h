/* Whether a debugger is attached. It could neither name nor unwind a copy of the program's code,
 * and its breakpoints in the original would be missed. */
#ifndef TACHO_BASE_DEBUGGER_H
#define TACHO_BASE_DEBUGGER_H

#include <stdbool.h>

/* Safe in a signal handler. It reads /proc. */
bool debugger_is_attached(void);

#endif
