#include "events.h"
#include "pmu.h"
#include "tracee.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>

enum { MAX_GROUP = 32, EVENT_SLOTS = 1 << 17, MAX_TID = 1 << 22 };

/* An open event; a group leader also lists its members' counts per nanosecond. */
struct event {
    uint64_t id, read_format;
    int members, counters_used;
    float rate[MAX_GROUP];
};

/* What a perf_event_open in flight needs when it returns. */
struct pending_open {
    long first_word, config, read_format;
    double rate;
    int counters, error;
};

static struct event events[EVENT_SLOTS];
static struct pending_open *pending[MAX_TID];

static struct event *find_event(pid_t tid, int fd)
{
    uint64_t id = fd < 0 ? 0 : tracee_event_id(tid, fd);
    return id && events[id % EVENT_SLOTS].id == id ? &events[id % EVENT_SLOTS] : NULL;
}

void events_enter_open(pid_t tid, struct user_regs_struct *regs)
{
    struct pending_open *call = pending[tid] = calloc(1, sizeof *call);
    struct event *leader = find_event(tid, (int)regs->r10);

    if (!call) {
        perror("simpmu");
        exit(2);
    }
    call->first_word = tracee_peek(tid, regs->rdi);
    call->config = tracee_peek(tid, regs->rdi + offsetof(struct perf_event_attr, config));
    call->read_format = tracee_peek(tid, regs->rdi + offsetof(struct perf_event_attr, read_format));
    call->rate = pmu_rate((uint32_t)call->first_word, call->config, &call->counters);
    if (call->rate == PMU_NO_SUCH_EVENT)
        call->error = ENOENT;
    else if (call->counters + (leader ? leader->counters_used : 0) > pmu.counters)
        call->error = EINVAL;
    if (call->error) {
        regs->orig_rax = -1;
        regs->rax = -call->error;
        ptrace(PTRACE_SETREGS, tid, 0, regs);
    } else if (call->rate != PMU_REAL_EVENT) {
        tracee_poke(tid, regs->rdi, (call->first_word & ~0xffffffffL) | PERF_TYPE_SOFTWARE);
        tracee_poke(tid, regs->rdi + offsetof(struct perf_event_attr, config),
                    PERF_COUNT_SW_TASK_CLOCK);
    }
}

bool events_open_pending(pid_t tid)
{
    return pending[tid] != NULL;
}

void events_leave_open(pid_t tid, const struct user_regs_struct *regs)
{
    struct pending_open *call = pending[tid];
    uint64_t id = (long)regs->rax < 0 ? 0 : tracee_event_id(tid, regs->rax);
    struct event *leader = find_event(tid, (int)regs->r10);
    float rate = call->rate == PMU_REAL_EVENT ? 1 : call->rate;

    tracee_poke(tid, regs->rdi, call->first_word);
    tracee_poke(tid, regs->rdi + offsetof(struct perf_event_attr, config), call->config);
    if (id)
        events[id % EVENT_SLOTS] =
            (struct event){ id, call->read_format, 1, call->counters, { rate } };
    if (id && leader && leader->members < MAX_GROUP) {
        leader->rate[leader->members++] = rate;
        leader->counters_used += call->counters;
    }
    free(call);
    pending[tid] = NULL;
}

void events_leave_read(pid_t tid, const struct user_regs_struct *regs)
{
    static unsigned reads;
    struct event *event = (long)regs->rax > 0 ? find_event(tid, (int)regs->rdi) : NULL;
    if (!event)
        return;
    uint64_t format = event->read_format;
    bool group = format & PERF_FORMAT_GROUP;
    bool wrapped = strcmp(pmu.fault, "backwards") == 0 && ++reads % 7 == 0;
    int times =
        !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) + !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
    int stride = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
    long count = group ? tracee_peek(tid, regs->rsi) : 1;

    for (int i = 0; i < count && i < event->members; i++) {
        uint64_t address = regs->rsi + 8 * (group ? 1 + times + i * stride : 0);
        long value = (double)tracee_peek(tid, address) * event->rate[i];
        tracee_poke(tid, address, wrapped ? value - (1L << 48) : value);
    }
}
