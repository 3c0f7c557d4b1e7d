#include "environment/allowance.h"

#include "base/syscall.h"
#include "base/text.h"
#include "shared/environment.h"

#include <string.h>

enum { KERNEL_MASK_WORDS = 8192 / 64, LARGEST_COUNT = 1000000, ONLINE_BYTES = 4096 };
enum { FILE_BYTES = 2048 };

static const char *const thread_variables[] = {
    "OMP_NUM_THREADS",   "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS",
    "MKL_NUM_THREADS",   "BLIS_NUM_THREADS",     "JULIA_NUM_THREADS",
    "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS",    NULL,
};

void allowance_read_affinity(struct cpu_allowance *cpus)
{
    uint64_t mask[KERNEL_MASK_WORDS] = { 0 };
    long bytes = sys_call(SYS_sched_getaffinity, 0, sizeof mask, mask);

    memset(cpus->mask, 0, sizeof cpus->mask);
    cpus->allowed = 0;
    for (long word = 0; word < bytes / (long)sizeof *mask; word++) {
        cpus->mask[word % CPU_MASK_WORDS] |= mask[word];
        for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
            cpus->allowed++;
    }
}

/* Moves past the digits that the text begins with. 0 if there are none, or far too many. */
static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        if (number <= LARGEST_COUNT)
            number = number * 10 + (uint32_t)(**text - '0');
    return number <= LARGEST_COUNT ? number : 0;
}

/* Of a list, as for nested OpenMP teams, it is the first. */
static uint32_t count_in(char *const *environment, const char *name)
{
    const char *text = environment_get(environment, name);
    uint32_t count = text ? take_number(&text) : 0;
    return count && (!*text || *text == ',') ? count : 0;
}

/* The list is "HOST COUNT HOST COUNT ...". Either side may give a host's domain. */
static uint32_t count_for_host(const char *list, const char *host)
{
    size_t length = strcspn(host, ".");
    uint32_t sum = 0;
    while (list && *(list += strspn(list, " "))) {
        bool is_ours = strcspn(list, ". ") == length && !strncmp(list, host, length);
        list += strcspn(list, " ");
        list += strspn(list, " ");
        uint32_t count = take_number(&list);
        sum += is_ours ? count : 0;
    }
    return sum;
}

static void note_allocation(struct cpu_allowance *cpus, const char *name, uint32_t count)
{
    if (cpus->allocated || !count)
        return;
    cpus->allocated = count;
    text_append(cpus->allocated_by, sizeof cpus->allocated_by, name);
}

static void note_allocation_in(struct cpu_allowance *cpus, char *const *environment,
                               const char *name)
{
    note_allocation(cpus, name, count_in(environment, name));
}

void allowance_read_environment(struct cpu_allowance *cpus, char *const *environment,
                                const char *host)
{
    for (const char *const *name = thread_variables; *name; name++) {
        uint32_t count = count_in(environment, *name);
        if (count <= cpus->asked)
            continue;
        cpus->asked = count;
        cpus->asked_by[0] = '\0';
        text_append(cpus->asked_by, sizeof cpus->asked_by, *name);
    }
    note_allocation_in(cpus, environment, "SLURM_CPUS_ON_NODE");
    note_allocation_in(cpus, environment, "PBS_NUM_PPN");
    if (environment_get(environment, "PBS_JOBID"))
        note_allocation_in(cpus, environment, "NCPUS");
    note_allocation(cpus, "LSB_MCPU_HOSTS",
                    count_for_host(environment_get(environment, "LSB_MCPU_HOSTS"), host));
    if (count_in(environment, "NHOSTS") == 1)
        note_allocation_in(cpus, environment, "NSLOTS");
}

/* The file is a list such as "0-3,8". */
void allowance_count_online(struct cpu_allowance *cpus)
{
    char text[ONLINE_BYTES];
    const char *at = text;
    uint32_t count = 0;

    if (!text_read_file("/sys/devices/system/cpu/online", text, sizeof text))
        return;
    do {
        uint32_t first = take_number(&at), last = first;
        if (*at == '-') {
            at++;
            last = take_number(&at);
        }
        count += last - first + 1;
    } while (*at++ == ',');
    cpus->online = count;
}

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

uint64_t allowance_throttled_ns(const char *root)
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
