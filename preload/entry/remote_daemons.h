/* Getting the library and its settings to the ranks that Open MPI starts through ssh.
 *
 * Its own ways to forward variables, -x and mca_base_env_list, refuse or replace one another, and
 * the user's may be in any of several files. So we use neither. When the launcher execs its remote
 * shell, we put a prefix before the daemon in the command that it sends. The ranks inherit from the
 * daemon, which does the same for the daemons that it starts. */
#ifndef TACHO_ENTRY_REMOTE_DAEMONS_H
#define TACHO_ENTRY_REMOTE_DAEMONS_H

/* The arguments to give to execve: these, unless they start such a daemon. */
char *const *remote_daemons_arguments(char *const *arguments, char *const *environment);

#endif
