#include "runtime/quota.h"

#include "base/text.h"

enum { FILE_BYTES = 2048 };

/* Reads a field of cpu.stat for the group whose path follows `key` in /proc/self/cgroup. */
static bool read_cgroup(const char *groups, const char *key, const char *mount, const char *field,
                        uint64_t *value)
{
    char path[FILE_BYTES], text[FILE_BYTES];
    const char *group = text_after(groups, key);
    size_t length = 0;
    if (!group)
        return false;
    while (group[length] && group[length] != '\n')
        length++;
    path[0] = '\0';
    text_append(path, sizeof path, mount);
    length += text_length(path) + 1;
    text_append(path, length < sizeof path ? length : sizeof path, group);
    text_append(path, sizeof path, "/cpu.stat");
    return text_read_file(path, text, sizeof text) && text_number_after(text, field, value);
}

uint64_t quota_throttled_ns(void)
{
    char groups[FILE_BYTES];
    uint64_t time = 0;

    text_read_file("/proc/self/cgroup", groups, sizeof groups);
    if (read_cgroup(groups, ":cpu,cpuacct:", "/sys/fs/cgroup/cpu", "throttled_time", &time) ||
        read_cgroup(groups, ":cpu:", "/sys/fs/cgroup/cpu", "throttled_time", &time))
        return time;
    return read_cgroup(groups, "0::", "/sys/fs/cgroup", "throttled_usec", &time) ? time * 1000 : 0;
}
