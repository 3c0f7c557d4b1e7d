/* A stand-in for other builds of PAPI. It counts perf::TASK-CLOCK, one event to a set, and has
 * those habits of the real ones that tacho must allow for.
 *
 *   -DMAJOR=, -DMINOR=  its version, by default 6.0. Version 5 keeps a lock after a failed lookup.
 *   -DAPPIO             its own read and close, like those of the appio component
 *   -DTALLIES=          how many thread-local numbers that component keeps
 *   -DUNKNOWN_CPU       its perf_event component turns itself off
 *
 * Each component that starts makes the file "started-NAME". It includes no header of PAPI's, since
 * its structures are those of its own version. */
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/syscall.h>

#ifndef MAJOR
#define MAJOR 6
#define MINOR 0
#endif

enum { OK, INVALID = -1, SYSTEM_ERROR = -3, NO_EVENT = -7, NO_COMPONENT = -17 };
enum { VERSION = MAJOR << 24 | MINOR << 16, COMPONENTS = 4, SETS = 1024, PAGE_BYTES = 4096 };

static struct component {
    char name[128], other_texts[384];
    char disabled_reason[MAJOR < 7 ? 128 : 1024];
    int disabled;
    char rest[1024];
} components[COMPONENTS] = {
    { .name = "perf_event" }, { .name = "lustre" }, { .name = "pcp" }, { .name = "of_the_site" }
};

static struct {
    bool exists;
    int fd;
} sets[SETS];

static bool has_threads;
static atomic_flag names_lock = ATOMIC_FLAG_INIT;

long syscall(long number, ...);
ssize_t __read(int fd, void *buffer, size_t bytes);
int __close(int fd);
int __select(int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *limit);

#ifdef APPIO
#ifndef TALLIES
#define TALLIES 48
#endif

/* The real count of reads wraps after 32 bits. */
_Thread_local struct {
    uint8_t reads;
    volatile long mean_bytes, others[TALLIES];
} tallies;

static ssize_t read(int fd, void *buffer, size_t bytes)
{
    fd_set descriptors;
    FD_ZERO(&descriptors);
    FD_SET(fd, &descriptors);
    __select(fd + 1, &descriptors, NULL, NULL, &(struct timeval){ 0 });
    tallies.mean_bytes = (long)bytes / ++tallies.reads;
    return __read(fd, buffer, bytes);
}

static int close(int fd)
{
    return __close(fd);
}
#else
ssize_t read(int fd, void *buffer, size_t bytes);
int close(int fd);
#endif

static void leave_mark(const char *what, const char *name)
{
    char path[256];
    snprintf(path, sizeof path, "%s-%.128s", what, name);
    FILE *file = fopen(path, "w");
    if (file)
        fclose(file);
}

int PAPI_library_init(int version)
{
    if (version != VERSION)
        return INVALID;
    for (int i = 0; i < COMPONENTS; i++)
        if (!components[i].disabled)
            leave_mark("started", components[i].name);
#ifdef UNKNOWN_CPU
    components->disabled = 1;
    snprintf(components->disabled_reason, sizeof components->disabled_reason, "no default PMU");
#endif
    return VERSION;
}

const struct component *PAPI_get_component_info(int index)
{
    return index < COMPONENTS ? &components[index] : NULL;
}

int PAPI_disable_component(int index)
{
    components[index].disabled = 1;
    return OK;
}

int PAPI_enum_cmp_event(void)
{
    return components->disabled ? NO_COMPONENT : NO_EVENT;
}

int PAPI_thread_init(void)
{
    has_threads = true;
    return OK;
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    bool is_known = !strcmp(name, "perf::TASK-CLOCK");
    while (has_threads && atomic_flag_test_and_set(&names_lock))
        continue;
    if (is_known || MAJOR > 5)
        atomic_flag_clear(&names_lock);
    *code = PERF_COUNT_SW_TASK_CLOCK;
    return is_known ? OK : NO_EVENT;
}

int PAPI_create_eventset(int *set)
{
    for (*set = 0; *set < SETS; ++*set)
        if (!sets[*set].exists) {
            sets[*set].exists = true;
            sets[*set].fd = -1;
            return OK;
        }
    return INVALID;
}

/* Like the real one, it tries to map each event, for rdpmc. */
int PAPI_add_event(int set, int code)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = code,
        .read_format = PERF_FORMAT_GROUP,
        .disabled = 1,
        .exclude_kernel = 1,
    };
    sets[set].fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
    if (mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, sets[set].fd, 0) != MAP_FAILED)
        leave_mark("mapped", "file");
    return sets[set].fd < 0 ? SYSTEM_ERROR : OK;
}

int PAPI_start(int set)
{
    return ioctl(sets[set].fd, PERF_EVENT_IOC_ENABLE, 0) ? SYSTEM_ERROR : OK;
}

int PAPI_read(int set, long long *counts)
{
    long long group[2];
    if (read(sets[set].fd, group, sizeof group) != sizeof group)
        return SYSTEM_ERROR;
    if (counts)
        *counts = group[1];
    return OK;
}

int PAPI_stop(int set, long long *counts)
{
    return ioctl(sets[set].fd, PERF_EVENT_IOC_DISABLE, 0) ? SYSTEM_ERROR : PAPI_read(set, counts);
}

/* It keeps the number, as the real one may after a failure, and closes it again later. */
int PAPI_cleanup_eventset(int set)
{
    return close(sets[set].fd) ? SYSTEM_ERROR : OK;
}

int PAPI_destroy_eventset(int *set)
{
    if (sets[*set].fd >= 0)
        close(sets[*set].fd);
    sets[*set].exists = false;
    *set = -1;
    return OK;
}

const char *PAPI_strerror(void)
{
    return "an error";
}

#define ALWAYS(result, name) \
    int name(void)           \
    {                        \
        return result;       \
    }
ALWAYS(VERSION, PAPI_get_opt)
ALWAYS(OK, PAPI_register_thread)
ALWAYS(OK, PAPI_unregister_thread)
ALWAYS(OK, PAPI_remove_event)
ALWAYS(NO_EVENT, PAPI_enum_event)
ALWAYS(NO_EVENT, PAPI_get_event_info)
