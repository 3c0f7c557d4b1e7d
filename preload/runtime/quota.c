#include "runtime/quota.h"

#include "base/text.h"

enum { FILE_BYTES = 2048 };

struct hierarchy {
    const char *key; /* that the group's path follows in /proc/self/cgroup */
    const char *mount, *field;
    uint64_t unit_ns;
};

static const struct hierarchy hierarchies[] = {
    { ":cpu,cpuacct:", "/sys/fs/cgroup/cpu", "throttled_time", 1 },
    { ":cpuacct,cpu:", "/sys/fs/cgroup/cpu", "throttled_time", 1 },
    { ":cpu:", "/sys/fs/cgroup/cpu", "throttled_time", 1 },
    { "0::", "/sys/fs/cgroup", "throttled_usec", 1000 },
};

/* Reads from a file of the directory that the first `length` bytes of the path name. */
static bool read_field(char path[FILE_BYTES], size_t length, const char *file, const char *field,
                       uint64_t *value)
{
    char text[FILE_BYTES];
    path[length] = '\0';
    text_append(path, FILE_BYTES, file);
    return text_read_file(path, text, sizeof text) && text_number_after(text, field, value);
}

/* cpu.stat counts only what a group's own quota held back, so those of the groups above are added.
 * From Linux 6.6, cpu.stat.local counts for them too, even for those that a container hides. A
 * group has neither count if it lacks the controller, or lies outside the mount. */
static uint64_t throttled_ns_in(const char *root, const struct hierarchy *hierarchy,
                                const char *group)
{
    char path[FILE_BYTES];
    path[0] = '\0';
    text_append(path, sizeof path, root);
    text_append(path, sizeof path, hierarchy->mount);
    size_t top = text_length(path), length = top;
    uint64_t sum = 0, time;

    text_append(path, sizeof path, group);
    while (path[length] && path[length] != '\n')
        length++;
    length -= length > top && path[length - 1] == '/';
    while (!read_field(path, length, "/cpu.stat.local", hierarchy->field, &time)) {
        if (read_field(path, length, "/cpu.stat", hierarchy->field, &time))
            sum += time;
        if (length == top)
            return sum * hierarchy->unit_ns;
        while (--length > top && path[length] != '/')
            continue;
    }
    return (sum + time) * hierarchy->unit_ns;
}

uint64_t quota_throttled_ns(const char *root)
{
    char path[FILE_BYTES], groups[FILE_BYTES];
    path[0] = '\0';
    text_append(path, sizeof path, root);
    text_append(path, sizeof path, "/proc/self/cgroup");
    text_read_file(path, groups, sizeof groups);
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
        const char *group = text_after(groups, hierarchies[i].key);
        if (group)
            return throttled_ns_in(root, &hierarchies[i], group);
    }
    return 0;
}
