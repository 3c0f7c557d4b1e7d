/* Has the kernel date the death of a process that is killed while it sleeps.
 *
 * As a thread dies, the kernel sets FUTEX_OWNER_DIED in the robust mutex that it was just taking.
 * We name a word of the header as that mutex, through a mapping that nothing else touches. So the
 * kernel's write is that mapping's first, and sets the file's modification time, except on tmpfs.
 * If the program takes a robust mutex on this thread, the C library drops our word. */
#ifndef TACHO_STORE_DEATH_MARK_H
#define TACHO_STORE_DEATH_MARK_H

/* For a seccomp filter that forbids get_robust_list. */
void death_mark_forgo(void);

/* On a thread that will last as long as the process, once the record is open. */
void death_mark_arm(void);

/* From any thread, before the record gets its checksum. */
void death_mark_disarm(void);

#endif
