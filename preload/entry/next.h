/* The definitions that our exported functions stand in front of. */
#ifndef TACHO_ENTRY_NEXT_H
#define TACHO_ENTRY_NEXT_H

#include <aio.h>
#include <dlfcn.h>
#include <link.h>
#include <mqueue.h>
#include <netdb.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 34)
pid_t _Fork(void);
int execveat(int directory, const char *path, char *const arguments[], char *const environment[],
             int flags);
int close_range(unsigned first, unsigned last, int flags);
void closefrom(int lowest);
#endif

/* These came after glibc 2.17. A program that looks for one on an older system finds ours, so their
 * wrappers must work alone. */
#define NEXT_OPTIONAL_FUNCTIONS(X) \
    X(pkey_mprotect)               \
    X(_Fork)                       \
    X(execveat)                    \
    X(close_range)                 \
    X(closefrom)

#define NEXT_FUNCTIONS(X)      \
    NEXT_OPTIONAL_FUNCTIONS(X) \
    X(pthread_create)          \
    X(thrd_create)             \
    X(pthread_setname_np)      \
    X(timer_create)            \
    X(mq_notify)               \
    X(getaddrinfo_a)           \
    X(lio_listio)              \
    X(aio_read)                \
    X(aio_write)               \
    X(aio_fsync)               \
    X(clone)                   \
    X(daemon)                  \
    X(_exit)                   \
    X(execve)                  \
    X(execv)                   \
    X(execvp)                  \
    X(execvpe)                 \
    X(fexecve)                 \
    X(close)                   \
    X(dup2)                    \
    X(dup3)                    \
    X(sigaction)               \
    X(signal)                  \
    X(sysv_signal)             \
    X(__sysv_signal)           \
    X(sigset)                  \
    X(sigaltstack)             \
    X(mprotect)                \
    X(mmap)                    \
    X(munmap)                  \
    X(mremap)                  \
    X(shmat)                   \
    X(mlockall)                \
    X(dl_iterate_phdr)         \
    X(dlclose)                 \
    X(prctl)                   \
    X(syscall)

#define NEXT_INDEX(name) NEXT_##name,
enum next_function { NEXT_FUNCTIONS(NEXT_INDEX) NEXT_COUNT };
#define NEXT_LAST_OPTIONAL NEXT_closefrom

/* If there is none, a function that fails with ENOSYS. */
void *next_address(enum next_function function);
bool next_exists(enum next_function function);

/* Looks them all up now, while no other thread can be changing the loader's list. */
void next_resolve_all(void);

/* Inside dlopen. Before glibc 2.34 some are in libpthread, librt, libdl or libanl, which may come
 * late. */
void next_resolve_latecomers(void);

#define NEXT(name) ((__typeof__(name) *)next_address(NEXT_##name))

/* Declares wrap_NAME, exported as NAME, with the type that the C library declares. */
#define EXPORT __attribute__((visibility("default")))
#define WRAPPER(name) EXPORT __typeof__(name) wrap_##name __asm__(#name)

/* Exports the wrapper as NAME64 too: with 64-bit offsets that is the same function. */
#define LARGE_FILE_ALIAS(name) \
    EXPORT __typeof__(name) wrap_##name##64 __asm__(#name "64") __attribute__((alias(#name)))

#endif
