#include "sampling/scheduling.h"

#include "base/syscall.h"
#include "base/text.h"
#include "loader/vdso.h"
#include "sampling/usage.h"

#include <sys/resource.h>

enum { WORTH_TOPOLOGY_NS = 20000000, FILE_BYTES = 2048 };

static bool read_task_file(const struct record_thread *record, const char *name, char *text)
{
    return text_read_numbered_file("/proc/self/task/", record->tid, name, text, FILE_BYTES);
}

static bool read_wait_ns(const struct record_thread *record, uint64_t *wait)
{
    char text[FILE_BYTES];
    return read_task_file(record, "/schedstat", text) && text_number_after(text, " ", wait);
}

static uint64_t system_ns(const struct rusage *usage)
{
    return (uint64_t)usage->ru_stime.tv_sec * NS_PER_SECOND +
           (uint64_t)usage->ru_stime.tv_usec * 1000;
}

bool scheduling_start(struct thread *thread, bool has_history)
{
    struct scheduling_state *state = &thread->scheduling;
    struct rusage usage = { 0 };
    char text[FILE_BYTES];

    thread->record->cpu = vdso_current_cpu();
    if (!has_history)
        return false;
    sys_call(SYS_getrusage, RUSAGE_THREAD, &usage);
    state->voluntary_origin = (uint64_t)usage.ru_nvcsw;
    state->involuntary_origin = (uint64_t)usage.ru_nivcsw;
    state->system_origin = system_ns(&usage);
    state->faults_origin = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    state->major_faults_origin = (uint64_t)usage.ru_majflt;
    /* A program that was only just launched has next to nothing to subtract. */
    if (usage.ru_nvcsw + usage.ru_nivcsw <= 1)
        return false;
    read_wait_ns(thread->record, &state->wait_origin);
    if (read_task_file(thread->record, "/sched", text))
        text_number_after(text, "nr_migrations", &state->migrations_origin);
    return true;
}

/* The kernel scales its ticks to the CPU time, so its sum can gain more than the thread ran. */
static void add_kernel_work(struct thread *thread, const struct rusage *usage, uint64_t ran_ns)
{
    const struct scheduling_state *state = &thread->scheduling;
    uint64_t *reading = thread->record->reading;
    uint64_t gained_ns = thread->record->system_ns - reading[READING_SYSTEM_NS];
    reading[READING_SYSTEM_NS] += gained_ns < ran_ns ? gained_ns : ran_ns;
    reading[READING_PAGE_FAULTS] =
        (uint64_t)(usage->ru_minflt + usage->ru_majflt) - state->faults_origin;
    reading[READING_MAJOR_FAULTS] = (uint64_t)usage->ru_majflt - state->major_faults_origin;
}

void scheduling_sample(struct thread *thread)
{
    struct scheduling_state *state = &thread->scheduling;
    struct record_thread *record = thread->record;
    struct rusage usage = { 0 };
    uint32_t cpu = vdso_current_cpu();

    if (sys_call(SYS_getrusage, RUSAGE_THREAD, &usage))
        return;
    uint64_t voluntary = (uint64_t)usage.ru_nvcsw - state->voluntary_origin;
    uint64_t involuntary = (uint64_t)usage.ru_nivcsw - state->involuntary_origin;
    uint64_t elapsed = record->last.ns - (state->seen_ns ? state->seen_ns : record->start.ns);
    uint64_t ran = record->reading[READING_CPU_NS] - state->seen_cpu_ns;

    state->stayed_awake = voluntary == record->voluntary_switches;
    /* A thread that never slept was either queued or, if never switched out, robbed of its core. */
    if (state->stayed_awake && elapsed > ran) {
        if (involuntary == record->involuntary_switches)
            record->stolen_ns = record->reading[READING_STOLEN_NS] += elapsed - ran;
        else
            record->wait_ns = record->reading[READING_QUEUED_NS] += elapsed - ran;
    }
    state->seen_ns = record->last.ns;
    state->seen_cpu_ns = record->reading[READING_CPU_NS];
    record->voluntary_switches = voluntary;
    record->involuntary_switches = involuntary;
    record->system_ns = system_ns(&usage) - state->system_origin;
    add_kernel_work(thread, &usage, ran);
    usage_notice_peak((uint32_t)usage.ru_maxrss);
    record->migrations += cpu != record->cpu;
    record->cpu = cpu;
}

static bool read_topology(uint32_t cpu, const char *name, uint32_t *value)
{
    char text[32] = " ";
    uint64_t number = 0;
    bool found = text_read_numbered_file("/sys/devices/system/cpu/cpu", cpu, name, text + 1,
                                         sizeof text - 1) &&
                 text_number_after(text, " ", &number);
    *value = (uint32_t)number;
    return found;
}

static void read_switches(struct thread *thread)
{
    struct scheduling_state *state = &thread->scheduling;
    struct record_thread *record = thread->record;
    char text[FILE_BYTES];
    uint64_t number;

    if (!read_task_file(record, "/sched", text))
        return;
    if (text_number_after(text, "se.nr_migrations", &number)) {
        record->migrations = (uint32_t)(number - state->migrations_origin);
        record->flags |= THREAD_EXACT_MIGRATIONS;
    }
    if (text_number_after(text, "nr_voluntary_switches", &number))
        record->voluntary_switches = number - state->voluntary_origin;
    if (text_number_after(text, "nr_involuntary_switches", &number))
        record->involuntary_switches = number - state->involuntary_origin;
}

void scheduling_finish(struct thread *thread)
{
    struct record_thread *record = thread->record;
    uint64_t wait;

    read_switches(thread);
    if (read_wait_ns(record, &wait)) {
        record->wait_ns = wait - thread->scheduling.wait_origin;
        record->flags |= THREAD_EXACT_WAIT;
    }
    if (record->reading[READING_CPU_NS] >= WORTH_TOPOLOGY_NS &&
        read_topology(record->cpu, "/topology/core_id", &record->core) &&
        read_topology(record->cpu, "/topology/physical_package_id", &record->socket))
        record->flags |= THREAD_HAS_TOPOLOGY;
}
