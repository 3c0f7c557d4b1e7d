/* The profiled processes of this node. Each is known by the record that it has mapped, so no path
 * is needed, and neither a killed process nor a reused process id can pass for one. */
#ifndef TACHO_READ_RUNNING_H
#define TACHO_READ_RUNNING_H

#include "util/list.h"

#include <stdint.h>
#include <sys/types.h>

struct running_process {
    pid_t pid;
    uid_t owner;
    uint64_t start, stack, mapped_bytes; /* these show when to read its mappings again */
    char *record;                        /* a path that we can open; NULL if it is not profiled */
};

/* A zeroed one is ready. */
struct running {
    bool of_all_users;                      /* only root may look into theirs */
    LIST(struct running_process) processes; /* by pid */
};

/* Brings the list up to date. Later scans cost less than the first. */
void running_scan(struct running *running);

/* Makes the next scan look at this process afresh. */
void running_forget(struct running_process *process);

void running_free(struct running *running);

struct task_state {
    bool is_stopped;
    long system_call; /* that it sleeps in; -1 if none, or if we may not know */
};

struct task_state running_task_state(pid_t pid, pid_t tid);

/* These take a process that has a record. */
bool running_is_staged(const struct running_process *process);

/* Whether the record is at or under this resolved path, or is staged to go there. */
bool running_is_under(const struct running_process *process, const char *path);

#endif
