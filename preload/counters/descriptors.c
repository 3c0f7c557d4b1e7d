#include "counters/descriptors.h"

#include "base/memory.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum {
    MAX_BUDGET = 4096,
    HIGHEST_FLOOR = 16384, /* the kernel's table grows to the highest number, and fork copies it */
    TABLE_SIZE = HIGHEST_FLOOR + MAX_BUDGET,
    FEIGNED_SLOTS = 64, /* past the table, for events that were never opened */
    SMALL_LIMIT = 2048,
    MAX_SURRENDER_WAITS = 100000,
    /* PAPI holds a handle, so that a stale one cannot be taken for a file that it opens later. */
    FIRST_HANDLE = 1 << 30,
};

struct slot {
    _Atomic uint64_t event_id; /* 0 unless the descriptor of this number is ours */
    _Atomic int users;
    uint16_t members; /* of the group that it leads */
    bool grouped;     /* reads give the whole group */
    bool held;        /* PAPI has not closed its handle yet */
};

static struct slot *slots;
static _Atomic int lowest = TABLE_SIZE, highest = -1;
static bool ran_out;
static _Thread_local enum feigning feigning;
static int *(*papi_errno)(void);

static bool is_handle(int number)
{
    return number >= FIRST_HANDLE && number < FIRST_HANDLE + TABLE_SIZE + FEIGNED_SLOTS;
}

static long as_libc_result(long result)
{
    if (result >= 0)
        return result;
    *papi_errno() = (int)-result;
    return -1;
}

static uint64_t event_id_of(long fd)
{
    uint64_t id = 0;
    return sys_call(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

bool descriptors_is_ours(int fd)
{
    uint64_t id = fd >= lowest && fd <= highest ? slots[fd].event_id : 0;
    return id && id == event_id_of(fd);
}

int descriptors_next_ours(unsigned first)
{
    for (long fd = first > (unsigned)lowest ? first : (unsigned)lowest; fd <= highest; fd++)
        if (descriptors_is_ours((int)fd))
            return (int)fd;
    return -1;
}

void descriptors_surrender(int fd)
{
    if (fd < lowest || fd > highest || !atomic_exchange(&slots[fd].event_id, 0))
        return;
    for (int i = 0; slots[fd].users && i < MAX_SURRENDER_WAITS; i++)
        sys_call(SYS_sched_yield);
}

void descriptors_after_fork(void)
{
    for (int fd = lowest; fd <= highest; fd++) {
        if (descriptors_is_ours(fd))
            sys_call(SYS_close, fd);
        slots[fd].event_id = 0;
        slots[fd].users = 0;
        slots[fd].held = false;
    }
}

static long copy_into(long fd, long floor, long ceiling)
{
    for (long wanted = floor; wanted < ceiling; wanted++) {
        if (slots[wanted].held)
            continue;
        long copy = sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, wanted);
        if (copy < 0 || (copy < ceiling && !slots[copy].held))
            return copy;
        sys_call(SYS_close, copy);
        wanted = copy;
    }
    return -EMFILE;
}

/* A descriptor stays valid above the soft limit, where it takes nothing from the program. */
static long copy_above_limit(long fd, struct rlimit limit)
{
    struct rlimit raised = { limit.rlim_cur + MAX_BUDGET, limit.rlim_max }, before, during;
    if (sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, &before))
        return -EMFILE;
    long copy = copy_into(fd, (long)limit.rlim_cur, (long)raised.rlim_cur);
    during = raised;
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &before, &during);
    if (during.rlim_cur != raised.rlim_cur) /* the program set its own meanwhile */
        sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, &during, NULL);
    return copy;
}

static long copy_out_of_the_way(long fd)
{
    struct rlimit limit = { 0, 0 };
    sys_call(SYS_prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    if (limit.rlim_cur <= HIGHEST_FLOOR && limit.rlim_max >= limit.rlim_cur + MAX_BUDGET)
        return copy_above_limit(fd, limit);
    long top = limit.rlim_cur < TABLE_SIZE ? (long)limit.rlim_cur : TABLE_SIZE;
    return copy_into(fd, top - top / (top < SMALL_LIMIT ? 16 : 5), top);
}

/* Runs a system call on the descriptor behind a handle, unless that is no longer ours. */
static long use(long number, int handle, long a, long b, long when_gone)
{
    if (!is_handle(handle))
        return sys_call(number, handle, a, b);
    int fd = handle - FIRST_HANDLE;
    slots[fd].users++;
    /* Any other kind of file refuses a perf ioctl, so only reads and closes need the full check. */
    bool is_ours = number == SYS_ioctl ? slots[fd].event_id != 0 : descriptors_is_ours(fd);
    long result = is_ours ? sys_call(number, fd, a, b) : when_gone;
    slots[fd].users--;
    return result;
}

static long open_in_kernel(const struct perf_event_attr *attributes, long pid, long cpu, int leader,
                           long flags)
{
    long fd = sys_call(SYS_perf_event_open, attributes, pid, cpu, leader,
                       flags | (long)PERF_FLAG_FD_CLOEXEC);
    long moved = fd < 0 ? fd : copy_out_of_the_way(fd);
    if (fd >= 0)
        sys_call(SYS_close, fd);
    ran_out = moved == -EMFILE || moved == -ENFILE || (fd >= 0 && moved < 0);
    if (moved < 0)
        return moved;
    slots[moved].event_id = event_id_of(moved);
    lowest = moved < lowest ? (int)moved : lowest;
    highest = moved > highest ? (int)moved : highest;
    return moved;
}

static long free_feigned_slot(void)
{
    for (long slot = TABLE_SIZE; slot < TABLE_SIZE + FEIGNED_SLOTS; slot++)
        if (!slots[slot].held)
            return slot;
    return -EMFILE;
}

static long open_event(const struct perf_event_attr *attributes, long pid, long cpu, int leader,
                       long flags)
{
    int leader_slot = is_handle(leader) ? leader - FIRST_HANDLE : leader;
    long slot = feigning == FEIGN_USE_AND_OPEN
                    ? free_feigned_slot()
                    : open_in_kernel(attributes, pid, cpu, leader_slot, flags);
    if (slot < 0)
        return slot;
    slots[slot].held = true;
    slots[slot].members = 1;
    slots[slot].grouped = attributes->read_format & PERF_FORMAT_GROUP;
    if (is_handle(leader))
        slots[leader_slot].members++;
    return FIRST_HANDLE + slot;
}

static long supervised_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return as_libc_result(number == SYS_perf_event_open ? open_event((void *)a, b, c, (int)d, e)
                                                        : sys_call(number, a, b, c, d, e, f));
}

void descriptors_feign(enum feigning what)
{
    feigning = what;
}

static long feigned_read(const struct slot *slot, uint64_t *words, size_t bytes)
{
    size_t needed = (slot->grouped ? 1 + slot->members : 1) * sizeof *words;
    if (needed > bytes)
        return -ENOSPC;
    __builtin_memset(words, 0, needed);
    words[0] = slot->grouped ? slot->members : 0;
    return (long)needed;
}

static long supervised_read(int handle, void *buffer, size_t bytes)
{
    if (feigning && is_handle(handle))
        return as_libc_result(feigned_read(&slots[handle - FIRST_HANDLE], buffer, bytes));
    return as_libc_result(use(SYS_read, handle, (long)buffer, (long)bytes, -EBADF));
}

static int supervised_ioctl(int handle, unsigned long request, long argument)
{
    /* PAPI resets a set as it starts it; ours have never run by then, or are thrown away. */
    if ((feigning || request == PERF_EVENT_IOC_RESET) && is_handle(handle))
        return 0;
    return (int)as_libc_result(use(SYS_ioctl, handle, (long)request, argument, 0));
}

static int supervised_close(int handle)
{
    long result = use(SYS_close, handle, 0, 0, 0);
    if (is_handle(handle)) {
        slots[handle - FIRST_HANDLE].event_id = 0;
        slots[handle - FIRST_HANDLE].held = false;
    }
    return (int)as_libc_result(result);
}

bool descriptors_supervise(const struct tool *papi)
{
    papi_errno = toolbox_symbol(papi, "__errno_location");
    slots = memory_map((TABLE_SIZE + FEIGNED_SLOTS) * sizeof *slots);
    return slots && papi_errno &&
           toolbox_redirect(papi, "syscall", (void (*)(void))supervised_syscall) &&
           toolbox_redirect(papi, "read", (void (*)(void))supervised_read) &&
           toolbox_redirect(papi, "ioctl", (void (*)(void))supervised_ioctl) &&
           toolbox_redirect(papi, "close", (void (*)(void))supervised_close);
}

bool descriptors_ran_out(void)
{
    return ran_out;
}
