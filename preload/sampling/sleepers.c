#include "sampling/sleepers.h"

#include "base/syscall.h"
#include "base/text.h"
#include "sampling/meter.h"
#include "shared/ascii.h"
#include "shared/hash.h"

/* The line begins with the call's number, and ends in the stack pointer and the program counter,
 * unless it says "running". */
static bool read_place(uint32_t tid, struct sleeper *sleeper)
{
    char line[256];
    uint64_t number;
    sleeper->pc = sleeper->sp = 0;
    line[0] = '=';
    if (!text_read_numbered_file("/proc/self/task/", tid, "/syscall", line + 1, sizeof line - 1))
        return false;
    sleeper->system_call =
        line[1] != '-' && text_number_after(line, "=", &number) ? (long)number : -1;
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

bool sleeper_find(struct thread *thread, uint64_t body, struct sleeper *sleeper)
{
    sleeper->cpu_ns = cpu_ns_of(thread);
    uint64_t moment = hash_add(body, sleeper->cpu_ns);
    uint64_t _Atomic *found = &thread->stacks.found_asleep[!body];
    if (!sleeper->cpu_ns || *found == moment || !sleeper_has_stayed(thread, sleeper) ||
        !lock_try(&thread->lock))
        return false;
    *found = moment;
    if (thread->record && read_place(thread->record->tid, sleeper))
        return true;
    lock_release(&thread->lock);
    return false;
}

bool sleeper_has_stayed(const struct thread *thread, const struct sleeper *sleeper)
{
    return cpu_ns_of(thread) == sleeper->cpu_ns;
}
