/* Preloaded, it puts each directory whose path matches the pattern $REMOTE_PATHS on a file system
 * of type $REMOTE_TYPE, and all others on tmpfs. With no type, statfs fails for them. */
#include <errno.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>

int statfs(const char *path, struct statfs *system)
{
    const char *type = getenv("REMOTE_TYPE"), *pattern = getenv("REMOTE_PATHS");
    *system = (struct statfs){ .f_type = TMPFS_MAGIC };
    if (!pattern || fnmatch(pattern, path, FNM_EXTMATCH))
        return 0;
    if (!type || !*type) {
        errno = EIO;
        return -1;
    }
    system->f_type = strtol(type, NULL, 0);
    return 0;
}
