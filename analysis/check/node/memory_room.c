#include "check/node/memory_room.h"

#include "util/files.h"
#include "util/strings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The names in one version of the memory controller. */
struct controller {
    const char *mount, *limit, *soft_limit, *usage, *reclaimable;
};

static const struct controller version_1 = { "/sys/fs/cgroup/memory", "memory.limit_in_bytes", NULL,
                                             "memory.usage_in_bytes", "total_inactive_file " };
static const struct controller version_2 = { "/sys/fs/cgroup", "memory.max", "memory.high",
                                             "memory.current", "inactive_file " };

/* NAN stands for no limit. */
static void narrow(struct memory_room *room, double bytes, const char *limit)
{
    if (bytes < room->bytes)
        *room = (struct memory_room){ fmax(0, bytes), limit };
}

static double room_in_group(const char *directory, const struct controller *names)
{
    double limit = file_number_after(directory, names->limit, "");
    double used = file_number_after(directory, names->usage, "") -
                  fmax(0, file_number_after(directory, "memory.stat", names->reclaimable));
    if (names->soft_limit)
        limit = fmin(limit, file_number_after(directory, names->soft_limit, ""));
    return limit - fmax(0, used);
}

/* Slurm limits a group above the task's own, and a container may see its group at the top. */
static void narrow_by_groups(struct memory_room *room, const char *root,
                             const struct controller *names, char *path)
{
    for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
        *end = '\0';
        char *directory = string_format("%s%s%s", root, names->mount, path);
        narrow(room, room_in_group(directory, names), "the cgroup's memory limit");
        free(directory);
    }
}

static void narrow_by_cgroups(struct memory_room *room, const char *root)
{
    char *path = string_format("%s/proc/self/cgroup", root), *line = NULL;
    FILE *groups = fopen(path, "re");
    size_t capacity = 0;

    while (groups && getline(&line, &capacity, groups) > 0) {
        char *memory = strstr(line, ":memory:");
        if (memory)
            narrow_by_groups(room, root, &version_1, memory + strlen(":memory:"));
        else if (!strncmp(line, "0::", strlen("0::")))
            narrow_by_groups(room, root, &version_2, line + strlen("0::"));
    }
    if (groups)
        fclose(groups);
    free(line);
    free(path);
}

static double room_under_ulimit(const char *root, int resource, const char *usage)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
        return NAN;
    return (double)limit.rlim_cur -
           fmax(0, 1024 * file_number_after(root, "proc/self/status", usage));
}

struct memory_room memory_room(const char *root)
{
    struct memory_room room = { INFINITY, NULL };
    narrow(&room, 1024 * file_number_after(root, "proc/meminfo", "MemAvailable:"),
           "the node's free memory");
    narrow_by_cgroups(&room, root);
    narrow(&room, room_under_ulimit(root, RLIMIT_AS, "VmSize:"), "ulimit -v");
    narrow(&room, room_under_ulimit(root, RLIMIT_DATA, "VmData:"), "ulimit -d");
    return room;
}
