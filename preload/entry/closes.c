#include "entry/closes.h"

#include "entry/next.h"
#include "pmu/descriptors.h"
#include "sampling/usage.h"
#include "shared/closing.h"
#include "store/activity.h"
#include "waits/waits.h"

#include <errno.h>

WRAPPER(close);
WRAPPER(close_range);
WRAPPER(closefrom);
WRAPPER(dup2);
WRAPPER(dup3);

bool closes_must_hide(int fd)
{
    return is_recording() && descriptors_is_ours(fd);
}

void closes_make_way(int fd)
{
    if (closes_must_hide(fd) && is_recording_this_process())
        descriptors_surrender(fd);
}

static int next_ours(unsigned first)
{
    return is_recording() ? descriptors_next_ours(first) : -1;
}

static int pass_on_range(unsigned first, unsigned last, int flags)
{
    return next_exists(NEXT_close_range) ? NEXT(close_range)(first, last, flags)
                                         : (int)NEXT(syscall)(SYS_close_range, first, last, flags);
}

int closes_range(unsigned first, unsigned last, int flags)
{
    for (int ours; first <= last && (ours = next_ours(first)) >= 0 && (unsigned)ours <= last;) {
        if ((unsigned)ours > first && pass_on_range(first, (unsigned)ours - 1, flags))
            return -1;
        if ((unsigned)ours == last)
            return 0;
        first = (unsigned)ours + 1;
    }
    return pass_on_range(first, last, flags);
}

int wrap_close(int fd)
{
    usage_notice_close();
    if (!closes_must_hide(fd))
        return TIMED(CALL_close, fd, NEXT(close)(fd));
    errno = EBADF;
    return -1;
}

int wrap_close_range(unsigned first, unsigned last, int flags)
{
    return closes_range(first, last, flags);
}

void wrap_closefrom(int lowest)
{
    if (next_exists(NEXT_closefrom) && next_ours(lowest < 0 ? 0 : (unsigned)lowest) < 0)
        NEXT(closefrom)(lowest);
    else
        close_from(lowest);
}

int wrap_dup2(int from, int to)
{
    closes_make_way(to);
    return NEXT(dup2)(from, to);
}

int wrap_dup3(int from, int to, int flags)
{
    closes_make_way(to);
    return NEXT(dup3)(from, to, flags);
}
