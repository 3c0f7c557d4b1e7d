#include "regions/off_cpu.h"

#include "base/syscall.h"
#include "loader/vdso.h"

enum {
    LEAST_INTERVAL_TICKS = 1 << 15,
    MOST_INTERVAL_TICKS = 1 << 20,
    SHORTEST_ABSENCE_NS = 3000, /* the two clocks are not read at the same instant */
};

/* A call that began since the previous reading cannot have lost more than its length. */
static void charge_open_calls(struct calls_state *calls, uint64_t absent_ns, struct record_time now)
{
    struct record_time then = calls->off_cpu.time;
    for (unsigned i = 0; i < calls->depth; i++) {
        const struct call_frame *frame = &calls->frames[i];
        uint64_t most_ns = absent_ns;
        if (frame->start > then.ticks && now.ticks >= frame->start) {
            uint64_t share =
                ((now.ticks - frame->start) << RECORD_RATIO_SHIFT) / (now.ticks - then.ticks);
            most_ns = (now.ns - then.ns) * share >> RECORD_RATIO_SHIFT;
        }
        frame->credit->off_cpu_ns += absent_ns < most_ns ? absent_ns : most_ns;
    }
}

/* The kernel often takes the CPU away as this very system call returns. So the system call is made
 * outside the hooked call: before its start is timed, and after its end is. */
__attribute__((noinline)) uint64_t off_cpu_read(struct thread *thread, bool is_entry)
{
    struct off_cpu_state *state = &calls_of(thread)->off_cpu;
    uint64_t cpu_ns = is_entry ? sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    struct record_time now = { .ns = vdso_now_ns() };
    now.ticks = cpu_ticks();
    if (!is_entry)
        cpu_ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID);

    /* In a vfork child the CPU clock is another's, and seems to go back. */
    uint64_t elapsed_ns = now.ns - state->time.ns, ran_ns = cpu_ns - state->cpu_ns;
    bool was_absent =
        state->cpu_ns && cpu_ns >= state->cpu_ns && elapsed_ns > ran_ns + SHORTEST_ABSENCE_NS;
    if (was_absent)
        charge_open_calls(calls_of(thread), elapsed_ns - ran_ns, now);
    if (was_absent || !state->interval_ticks)
        state->interval_ticks = LEAST_INTERVAL_TICKS;
    else if (state->interval_ticks < MOST_INTERVAL_TICKS)
        state->interval_ticks *= 2;
    state->time = now;
    state->cpu_ns = cpu_ns;
    state->due_ticks = now.ticks + state->interval_ticks;
    return now.ticks;
}
