#include "shared/closing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool close_listed_from(int lowest)
{
    _Alignas(struct dirent64) char listing[1024];
    long bytes, directory = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd",
                                    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    while ((bytes = syscall(SYS_getdents64, directory, listing, sizeof listing)) > 0)
        for (const char *at = listing; at < listing + bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)at;
            long fd = entry->d_name[0] == '.' ? -1 : strtol(entry->d_name, NULL, 10);
            if (fd >= lowest && fd != directory)
                syscall(SYS_close, fd);
            at += entry->d_reclen;
        }
    syscall(SYS_close, directory);
    return !bytes;
}

void close_from(int lowest)
{
    int saved_errno = errno;
    lowest = lowest < 0 ? 0 : lowest;
    /* Linux has close_range from 5.9. */
    if (syscall(SYS_close_range, lowest, ~0U, 0) && !close_listed_from(lowest))
        for (long fd = lowest, limit = sysconf(_SC_OPEN_MAX); fd < limit; fd++)
            syscall(SYS_close, fd);
    errno = saved_errno;
}
