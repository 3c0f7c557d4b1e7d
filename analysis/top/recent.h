/* Cuts a running process's recording down to what happened since the look before. The result reads
 * like the recording of a process that started then, so all that makes a report applies to it. */
#ifndef TACHO_TOP_RECENT_H
#define TACHO_TOP_RECENT_H

#include "read/recording.h"

/* What a thread had done at a look. */
struct thread_mark {
    struct thread_totals totals; /* the events of its reading are gone; see below */
    uint64_t events[MAX_COUNTED_EVENTS];
    struct credit open_call; /* of its outermost unfinished BLAS call, if it has one */
    bool has_open_call;
};

/* For a process that was not there at the look before, only the time is set. */
struct marks {
    uint64_t ns;
    LIST(struct thread_mark) threads; /* by tid and start */
};

/* Cuts the recording to the time from the marks until now_ns, and moves the marks there. A thread
 * that began before the marks and is not among them is left out. */
void recent_cut(struct recording *recording, struct marks *marks, uint64_t now_ns);

#endif
