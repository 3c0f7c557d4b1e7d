/* Before glibc 2.34, a tool that links libpthread brings a second copy of it into the process.
 *
 * That copy's initialiser takes itself for the only one. It replaces the handlers of the signals
 * for pthread_cancel and setuid, moves the main thread to its own list of threads, and has the
 * loader consult that list. A setuid then waits for ever, and a library that is loaded later misses
 * the thread-local variables of running threads. So we load the copy first, and undo all that. */
#ifndef TACHO_LOADER_SECOND_LIBPTHREAD_H
#define TACHO_LOADER_SECOND_LIBPTHREAD_H

#include <dlfcn.h>
#include <stdbool.h>

/* While the process has one thread. False if no tool may be loaded into the namespace. */
bool second_libpthread_load(Lmid_t namespace);

#endif
