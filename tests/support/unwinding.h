/* Apart from host.h, since musl has no backtrace. */
#ifndef TESTS_UNWINDING_H
#define TESTS_UNWINDING_H

#include <execinfo.h>
#include <stdbool.h>

/* Whether a backtrace from here has that return address. The first call loads the unwinder, so it
 * must not come from a signal handler. */
static inline bool unwinds_to(const void *address)
{
    enum { MAX_FRAMES = 32 };
    void *frames[MAX_FRAMES];
    bool found = false;
    for (int i = backtrace(frames, MAX_FRAMES); i--;)
        found |= frames[i] == address;
    return found;
}

#endif
