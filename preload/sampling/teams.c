#include "sampling/teams.h"

#include "base/syscall.h"
#include "base/text.h"
#include "sampling/meter.h"
#include "shared/ascii.h"
#include "shared/hash.h"

/* An entry holds a node, and above that the top of its key. */
enum { ENTRIES = 2048 };

static _Atomic uint64_t entries[ENTRIES];
static _Atomic bool has_entries;

static uint64_t key_of(const struct thread *master, uint64_t body)
{
    return hash_add((uintptr_t)master, body);
}

void teams_note(const struct thread *master, uint64_t body, uint32_t node)
{
    uint64_t key = key_of(master, body);
    has_entries = true;
    entries[key % ENTRIES] = key >> 32 << 32 | node;
}

uint32_t teams_find(const struct thread *master, uint64_t body)
{
    uint64_t key = key_of(master, body), entry = entries[key % ENTRIES];
    return entry >> 32 == key >> 32 ? (uint32_t)entry : 0;
}

/* The line ends in the stack pointer and the program counter, unless it says "running". */
static bool read_place(uint32_t tid, struct sleeper *sleeper)
{
    char line[256];
    sleeper->pc = sleeper->sp = 0;
    if (!text_read_numbered_file("/proc/self/task/", tid, "/syscall", line, sizeof line))
        return false;
    for (const char *digits = line; (digits = text_after(digits, " 0x"));) {
        sleeper->sp = sleeper->pc;
        for (sleeper->pc = 0; *digits >= '0'; digits++)
            sleeper->pc = ascii_add_hexadecimal(sleeper->pc, *digits);
    }
    return sleeper->sp;
}

/* 0 once it has ended. */
static uint64_t cpu_ns_of(const struct thread *thread)
{
    const struct record_thread *record = __atomic_load_n(&thread->record, __ATOMIC_RELAXED);
    return record ? sys_clock_ns(meter_cpu_clock(record->tid)) : 0;
}

bool teams_find_sleeper(struct thread *master, uint64_t body, struct sleeper *sleeper)
{
    sleeper->cpu_ns = cpu_ns_of(master);
    uint64_t moment = hash_add(body, sleeper->cpu_ns);
    if (!sleeper->cpu_ns || master->stacks.found_asleep == moment ||
        cpu_ns_of(master) != sleeper->cpu_ns || !lock_try(&master->lock))
        return false;
    master->stacks.found_asleep = moment;
    if (master->record && read_place(master->record->tid, sleeper))
        return true;
    lock_release(&master->lock);
    return false;
}

bool teams_leave_sleeper(struct thread *master, const struct sleeper *sleeper)
{
    bool has_slept = cpu_ns_of(master) == sleeper->cpu_ns;
    lock_release(&master->lock);
    return has_slept;
}

void teams_after_fork(void)
{
    for (unsigned i = 0; has_entries && i < ENTRIES; i++)
        entries[i] = 0;
    has_entries = false;
}
