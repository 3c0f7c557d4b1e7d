#include "counters/pmu.h"

#include "base/syscall.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

int pmu_open_error(bool with_kernel_mode)
{
    struct perf_event_attr cycles = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof cycles,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .disabled = 1,
        .exclude_kernel = !with_kernel_mode,
        .exclude_hv = 1,
    };
    long fd = sys_call(SYS_perf_event_open, &cycles, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return (int)-fd;
    sys_call(SYS_close, fd);
    return 0;
}

void pmu_qualify_event(const char *name, char *qualified, unsigned size)
{
    const char *bare = strstr(name, "::") ? strstr(name, "::") + 2 : name;
    bool in_kernel = strstr(bare, "SWITCHES") || strstr(bare, "MIGRATIONS") || !strcmp(bare, "CS");
    snprintf(qualified, size, "%s%s", name, in_kernel && !strchr(bare, ':') ? ":u=1:k=1" : "");
}
