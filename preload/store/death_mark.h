/* Has the kernel date the death of a process that is killed while it sleeps.
 *
 * As a thread dies, the kernel sets FUTEX_OWNER_DIED in the robust mutex that it was just taking.
 * We name a word of the header as that mutex, through a mapping that nothing else touches. So the
 * kernel's write is that mapping's first, and sets the file's modification time, except on tmpfs.
 * If the program takes a robust mutex on this thread, the C library drops our word. */
#ifndef TACHO_STORE_DEATH_MARK_H
#define TACHO_STORE_DEATH_MARK_H

#include <stdint.h>

/* For a seccomp filter that forbids get_robust_list. */
void death_mark_forgo(void);

/* Whenever a record begins, or goes on after it was closed. */
void death_mark_reset(void);

/* On the thread that has this id. It does nothing unless that is the main one, or a second time. */
void death_mark_arm(uint32_t tid);

/* From any thread, before the record gets its checksum. */
void death_mark_disarm(void);

#endif
