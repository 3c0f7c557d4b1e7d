#include "store/activity.h"

#include "base/memory.h"
#include "base/syscall.h"

#include <sys/mman.h>

static const bool never = false;
static bool *page;
static long owner;

const volatile bool *activity_flag = &never;

bool is_recording_this_process(void)
{
    return is_recording() && sys_call(SYS_getpid) == owner;
}

bool activity_has_begun(void)
{
    return page;
}

bool activity_begin(void)
{
    if (!page) {
        page = memory_map(SMALL_PAGE);
        if (!page)
            return false;
        sys_call(SYS_madvise, page, SMALL_PAGE, MADV_WIPEONFORK);
        activity_flag = page;
    }
    owner = sys_call(SYS_getpid);
    *page = true;
    return true;
}

void activity_end(void)
{
    if (page)
        *page = false;
}
