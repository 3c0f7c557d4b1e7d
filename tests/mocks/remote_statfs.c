/* Preloaded, it puts every directory named "records" on a file system of type $REMOTE_TYPE. */
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

int statfs(const char *path, struct statfs *system)
{
    const char *type = getenv("REMOTE_TYPE"), *name = strrchr(path, '/');
    *system = (struct statfs){ 0 };
    if (type && name && !strcmp(name, "/records"))
        system->f_type = strtol(type, NULL, 0);
    return 0;
}
