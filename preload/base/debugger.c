#include "base/debugger.h"

#include "base/text.h"

/* Any tracer is taken for a debugger, except these, which only watch system calls. */
static const char *const other_tracers[] = { "strace\n", "proot\n", "simpmu\n" };

bool debugger_is_attached(void)
{
    char text[512];
    uint64_t tracer = 0;
    text_read_file("/proc/thread-self/status", text, sizeof text);
    if (!text_number_after(text, "\nTracerPid", &tracer) || !tracer)
        return false;
    text_read_numbered_file("/proc/", tracer, "/comm", text, sizeof text);
    for (size_t i = 0; i < sizeof other_tracers / sizeof *other_tracers; i++)
        if (text_is(text, other_tracers[i]))
            return false;
    return true;
}
