/* Where a thread of a running process is stuck. */
#ifndef TACHO_TOP_BLOCKED_H
#define TACHO_TOP_BLOCKED_H

#include "symbols/function_finder.h"

struct blockage {
    const char *call; /* NULL unless it is blocked; "stopped" for a stop */
    enum wait_kind kind;
    char *function, *file; /* the user's, or NULL */
    int line;
    double seconds; /* so far, or NAN */
};

/* For a thread that has not run of late. `pid` is its process's, as we see it. */
struct blockage blockage_of(const struct recording *recording, const struct thread_log *log,
                            pid_t pid, struct function_finder *finder);

/* Such as "read in ask_helper (delays.c:33)". The caller frees it. */
char *blockage_words(const struct blockage *blockage);

void blockage_free(struct blockage *blockage);

#endif
