#include "pmu/descriptors.h"

#include "base/sparse_table.h"
#include "base/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>

enum {
    HIGHEST_FLOOR = 16384, /* the kernel's table grows to the highest number, and fork copies it */
    TABLE_SIZE = HIGHEST_FLOOR + DESCRIPTOR_BUDGET,
    SMALL_LIMIT = 2048,
    MAX_SURRENDER_WAITS = 100000,
};

struct slot {
    _Atomic uint64_t event_id; /* 0 unless the descriptor of this number is ours */
    _Atomic int users;
};

static struct sparse_table slots = SPARSE_TABLE(struct slot, TABLE_SIZE);
static _Atomic int lowest = TABLE_SIZE, highest = -1;
static bool ran_out;

/* NULL only for a number that has never been ours. */
static struct slot *slot_of(int fd)
{
    return fd >= lowest && fd <= highest ? sparse_table_find(&slots, (size_t)fd) : NULL;
}

static uint64_t event_id_of(long fd)
{
    uint64_t id = 0;
    return sys_call(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) ? 0 : id;
}

bool descriptors_is_ours(int fd)
{
    const struct slot *slot = slot_of(fd);
    uint64_t id = slot ? slot->event_id : 0;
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
    struct slot *slot = slot_of(fd);
    if (!slot || !atomic_exchange(&slot->event_id, 0))
        return;
    for (int i = 0; slot->users && i < MAX_SURRENDER_WAITS; i++)
        sys_call(SYS_sched_yield);
}

void descriptors_after_fork(void)
{
    for (int fd = lowest; fd <= highest; fd++) {
        struct slot *slot = slot_of(fd);
        if (!slot)
            continue;
        if (descriptors_is_ours(fd))
            sys_call(SYS_close, fd);
        slot->event_id = 0;
        slot->users = 0;
    }
}

static long copy_into(long fd, long floor, long ceiling)
{
    long copy = sys_call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, floor);
    if (copy < ceiling)
        return copy;
    sys_call(SYS_close, copy);
    return -EMFILE;
}

/* A descriptor stays valid above the soft limit, where it takes nothing from the program. */
static long copy_above_limit(long fd, struct rlimit limit)
{
    struct rlimit raised = { limit.rlim_cur + DESCRIPTOR_BUDGET, limit.rlim_max }, before, during;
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
    if (limit.rlim_cur <= HIGHEST_FLOOR && limit.rlim_max >= limit.rlim_cur + DESCRIPTOR_BUDGET)
        return copy_above_limit(fd, limit);
    long top = limit.rlim_cur < TABLE_SIZE ? (long)limit.rlim_cur : TABLE_SIZE;
    return copy_into(fd, top - top / (top < SMALL_LIMIT ? 16 : 5), top);
}

long descriptor_open(const struct perf_event_attr *attributes, int pid, int cpu,
                     const struct descriptor *leader, struct descriptor *opened)
{
    long fd = sys_call(SYS_perf_event_open, attributes, pid, cpu, leader ? leader->fd : -1,
                       PERF_FLAG_FD_CLOEXEC);
    long moved = fd < 0 ? fd : copy_out_of_the_way(fd);
    if (fd >= 0)
        sys_call(SYS_close, fd);
    ran_out = moved == -EMFILE || moved == -ENFILE || (fd >= 0 && moved < 0);
    if (moved < 0)
        return moved;
    struct slot *slot = sparse_table_make(&slots, (size_t)moved);
    if (!slot) {
        sys_call(SYS_close, moved);
        return -ENOMEM;
    }
    *opened = (struct descriptor){ (int)moved, event_id_of(moved) };
    slot->event_id = opened->event_id;
    lowest = moved < lowest ? (int)moved : lowest;
    highest = moved > highest ? (int)moved : highest;
    return 0;
}

long descriptor_use(struct descriptor descriptor, long call, long a, long b)
{
    struct slot *slot = slot_of(descriptor.fd);
    if (!slot)
        return -EBADF;
    slot->users++;
    /* Any other kind of file refuses a perf ioctl, so only reads and closes need the full check. */
    bool is_ours = descriptor.event_id && slot->event_id == descriptor.event_id &&
                   (call == SYS_ioctl || descriptors_is_ours(descriptor.fd));
    long result = is_ours ? sys_call(call, descriptor.fd, a, b) : -EBADF;
    slot->users--;
    return result;
}

void descriptor_close(struct descriptor *descriptor)
{
    struct slot *slot = slot_of(descriptor->fd);
    descriptor_use(*descriptor, SYS_close, 0, 0);
    if (slot)
        atomic_compare_exchange_strong(&slot->event_id, &descriptor->event_id, 0);
    *descriptor = (struct descriptor){ 0 };
}

bool descriptors_ran_out(void)
{
    return ran_out;
}
