/* The definitions that our exported functions stand in front of. */
#ifndef TACHO_ENTRY_NEXT_H
#define TACHO_ENTRY_NEXT_H

#include <aio.h>
#include <mqueue.h>
#include <netdb.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define NEXT_FUNCTIONS(X) \
    X(pthread_create)     \
    X(thrd_create)        \
    X(pthread_setname_np) \
    X(timer_create)       \
    X(mq_notify)          \
    X(getaddrinfo_a)      \
    X(lio_listio)         \
    X(aio_read)           \
    X(aio_write)          \
    X(aio_fsync)          \
    X(_Fork)              \
    X(clone)              \
    X(daemon)             \
    X(_exit)              \
    X(execve)             \
    X(execv)              \
    X(execvp)             \
    X(execvpe)            \
    X(fexecve)            \
    X(execveat)           \
    X(close)              \
    X(close_range)        \
    X(closefrom)          \
    X(dup2)               \
    X(dup3)               \
    X(sigaction)          \
    X(sigaltstack)        \
    X(prctl)              \
    X(syscall)

#define NEXT_INDEX(name) NEXT_##name,
enum next_function { NEXT_FUNCTIONS(NEXT_INDEX) NEXT_COUNT };

void *next_address(enum next_function function);

/* Looks them all up now, since dlsym is not safe in a signal handler or after vfork. */
void next_resolve_all(void);

#define NEXT(name) ((__typeof__(name) *)next_address(NEXT_##name))

/* Declares wrap_NAME, exported as NAME, with the type that the C library declares. */
#define EXPORT __attribute__((visibility("default")))
#define WRAPPER(name) EXPORT __typeof__(name) wrap_##name __asm__(#name)

#endif
