/* Takes a backtrace inside nested hooked calls. Extra frames are allowed; lost callers are not.
 * hook: inner,outer
 * threads: 1
 */
#include "host.h"

#include <execinfo.h>

enum { MAX_FRAMES = 64 };

static void *frames[MAX_FRAMES];
static volatile int depth;

HOOKED static void inner(void)
{
    depth = backtrace(frames, MAX_FRAMES);
}

HOOKED static bool outer(void)
{
    inner();
    return depth > 0;
}

HOOKED static bool trace_reaches_caller(void)
{
    bool found = false;
    if (outer())
        for (int i = 0; i < depth; i++)
            found |= frames[i] == __builtin_return_address(0);
    return found;
}

int main(void)
{
    check("trace reaches main", trace_reaches_caller());
    return verdict();
}
