/* Telling the programs that this one starts of the seccomp filters that it has installed. */
#ifndef TACHO_ENTRY_SANDBOXES_H
#define TACHO_ENTRY_SANDBOXES_H

#include <alloca.h>
#include <stddef.h>

/* Around the call that installs a struct sock_fprog. The second is for a success, and makes no
 * system call. */
void sandboxes_prepare(void);
void sandboxes_tell_of(const void *program);

/* The entries that a copy of this environment needs, or 0 if it can go to exec as it is. */
size_t sandboxes_room_for(char *const *environment);

/* Copies the environment, with the entry that tells of our filters. Returns the copy. */
char **sandboxes_copy(char *const *environment, char **copy);

/* The environment to give to exec. A copy lies in the caller's frame. */
#define SANDBOXES_ENVIRONMENT(environment)                                                       \
    (sandboxes_room_for(environment)                                                             \
         ? sandboxes_copy(environment, alloca(sandboxes_room_for(environment) * sizeof(char *))) \
         : (environment))

#endif
