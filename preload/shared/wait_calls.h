/* The calls in which a thread can sleep, and what it then waits for. Records hold these numbers, so
 * a list may grow only at its end. */
#ifndef TACHO_SHARED_WAIT_CALLS_H
#define TACHO_SHARED_WAIT_CALLS_H

enum wait_kind {
    WAIT_UNKNOWN,
    WAIT_FILE,
    WAIT_PIPE, /* or any of several descriptors, as in poll */
    WAIT_SOCKET,
    WAIT_DEVICE,
    WAIT_CHILD, /* the end of a process or a thread */
    WAIT_LOCK,
    WAIT_TIMER,
    WAIT_SIGNAL,
    WAIT_MPI, /* only the stack tells of these three */
    WAIT_OPENMP,
    WAIT_GIL,
    WAIT_KINDS,
};

enum call_trait {
    CALL_ON_DESCRIPTOR = 1 << 0, /* its first argument, which decides the kind */
    CALL_READS = 1 << 1, /* as many bytes as it returns; these are what /proc/PID/io counts */
    CALL_WRITES = 1 << 2,
    CALL_HANDS_OVER = 1 << 3, /* it lasts while others work for the caller, or have none for it */
    CALL_INPUT = CALL_ON_DESCRIPTOR | CALL_READS,
    CALL_OUTPUT = CALL_ON_DESCRIPTOR | CALL_WRITES,
};

/* The name, the kind and the traits. A name stands for its variants too, such as the timed one. */
#define WAIT_CALLS(X)                                  \
    X(unknown, UNKNOWN, 0)                             \
    X(page_fault, FILE, 0)                             \
    X(read, UNKNOWN, CALL_INPUT)                       \
    X(write, UNKNOWN, CALL_OUTPUT)                     \
    X(pread, FILE, CALL_READS)                         \
    X(pwrite, FILE, CALL_WRITES)                       \
    X(sendfile, UNKNOWN, CALL_INPUT | CALL_OUTPUT)     \
    X(copy_file_range, FILE, CALL_READS | CALL_WRITES) \
    X(splice, PIPE, 0)                                 \
    X(open, FILE, 0)                                   \
    X(close, FILE, 0)                                  \
    X(stat, FILE, 0)                                   \
    X(access, FILE, 0)                                 \
    X(readdir, FILE, 0)                                \
    X(mkdir, FILE, 0)                                  \
    X(rename, FILE, 0)                                 \
    X(unlink, FILE, 0)                                 \
    X(ftruncate, FILE, 0)                              \
    X(fallocate, FILE, 0)                              \
    X(fsync, FILE, 0)                                  \
    X(fdatasync, FILE, 0)                              \
    X(sync, FILE, 0)                                   \
    X(msync, FILE, 0)                                  \
    X(aio_suspend, FILE, 0)                            \
    X(io_getevents, FILE, 0)                           \
    X(ioctl, UNKNOWN, CALL_ON_DESCRIPTOR)              \
    X(poll, PIPE, 0)                                   \
    X(select, PIPE, 0)                                 \
    X(epoll_wait, PIPE, 0)                             \
    X(mq_receive, PIPE, 0)                             \
    X(msgrcv, PIPE, 0)                                 \
    X(recv, SOCKET, 0)                                 \
    X(send, SOCKET, 0)                                 \
    X(accept, SOCKET, 0)                               \
    X(connect, SOCKET, 0)                              \
    X(getaddrinfo, SOCKET, 0)                          \
    X(wait, CHILD, CALL_HANDS_OVER)                    \
    X(system, CHILD, CALL_HANDS_OVER)                  \
    X(popen, CHILD, CALL_HANDS_OVER)                   \
    X(pclose, CHILD, CALL_HANDS_OVER)                  \
    X(posix_spawn, CHILD, CALL_HANDS_OVER)             \
    X(pthread_join, CHILD, CALL_HANDS_OVER)            \
    X(pthread_mutex_lock, LOCK, 0)                     \
    X(pthread_rwlock_rdlock, LOCK, 0)                  \
    X(pthread_rwlock_wrlock, LOCK, 0)                  \
    X(pthread_cond_wait, LOCK, CALL_HANDS_OVER)        \
    X(pthread_barrier_wait, LOCK, CALL_HANDS_OVER)     \
    X(sem_wait, LOCK, CALL_HANDS_OVER)                 \
    X(semop, LOCK, CALL_HANDS_OVER)                    \
    X(futex, LOCK, CALL_HANDS_OVER)                    \
    X(flock, LOCK, 0)                                  \
    X(fcntl, LOCK, 0)                                  \
    X(sleep, TIMER, 0)                                 \
    X(usleep, TIMER, 0)                                \
    X(nanosleep, TIMER, 0)                             \
    X(clock_nanosleep, TIMER, 0)                       \
    X(pause, SIGNAL, CALL_HANDS_OVER)                  \
    X(sigsuspend, SIGNAL, CALL_HANDS_OVER)             \
    X(sigwait, SIGNAL, CALL_HANDS_OVER)

#define WAIT_CALL_ENUMERATOR(name, kind, traits) CALL_##name,
enum wait_call { WAIT_CALLS(WAIT_CALL_ENUMERATOR) WAIT_CALL_COUNT };

struct wait_call_facts {
    unsigned char kind, traits;
};

static inline struct wait_call_facts wait_call_facts(enum wait_call call)
{
#define WAIT_CALL_FACTS(name, kind, traits) { WAIT_##kind, traits },
    static const struct wait_call_facts facts[] = { WAIT_CALLS(WAIT_CALL_FACTS) };
    return facts[call];
}

#endif
