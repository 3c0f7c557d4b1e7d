/* Whether this process is being recorded. */
#ifndef TACHO_STORE_ACTIVITY_H
#define TACHO_STORE_ACTIVITY_H

#include <stdbool.h>

/* On a page that the kernel wipes in a child, so that no way of forking, however raw, leaves a
 * child writing to its parent's record. */
extern const volatile bool *activity_flag;

static inline bool is_recording(void)
{
    return *activity_flag;
}

/* False also in a child that shares our memory, as after vfork. It costs a system call. */
bool is_recording_this_process(void);

/* Whether this process, or one that it was forked from, has ever been recorded. */
bool activity_has_begun(void);

/* Sets the flag for the calling process. False if that is impossible. */
bool activity_begin(void);
void activity_end(void);

#endif
