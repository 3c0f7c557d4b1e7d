/* What is kept in memory for a live thread, and the pool that it comes from. */
#ifndef TACHO_RUNTIME_THREAD_STATE_H
#define TACHO_RUNTIME_THREAD_STATE_H

#include "abi/record.h"
#include "base/lock.h"
#include "base/memory.h"
#include "counters/event_set.h"
#include "store/series.h"

enum { MAX_LIVE_THREADS = 8192, MAX_OPEN_CALLS = 32, READABLE_PAGES = 4 };

/* A hooked call that has not returned. Slots fall from the first frame to the last. */
struct frame {
    uintptr_t slot;                         /* where its return address lies on the stack */
    uintptr_t return_address, stub_address; /* what the slot holds while the call lives */
    const void *hook;
    struct record_credit *credit;
    uint64_t start, last_seen; /* ticks */
    uint64_t blas_flops;
    const int32_t *blas_status; /* where LAPACK will say that it did not do the work, or NULL */
    uint32_t region;
    bool measured; /* the counters were read at its entry */
};

/* The matrix of an open LAPACK driver, by which its workers' calls are recognised. */
struct driver_call {
    uintptr_t matrix;
    size_t columns, column_bytes, stride_bytes;
    struct span library; /* empty if the program itself lies in it */
};

struct calls_state {
    uintptr_t busy_at; /* stack address of the hook that is changing this state, or 0 */
    unsigned depth;
    unsigned blas_depth;  /* depth of the outermost BLAS call, or 0 */
    uint64_t blas_serial; /* its start; 0 outside one */
    bool in_driver;
    struct driver_call driver;
    const struct thread *born_in; /* whose BLAS call created this thread */
    uint64_t born_in_serial;
    uintptr_t readable_pages[READABLE_PAGES];
    unsigned next_readable, credits_used;
    uint64_t sampled_blas_flops;
    struct series series;
    uint64_t edge_reading[READING_MAX_WORDS];
};

struct meter_state {
    uint64_t cpu_origin;
    uint64_t clock_ratio, probed_at_cpu;
    uint64_t system_ticks_ns, user_only_from;
    const uint64_t *code_flops;
    uint64_t code_flops_origin;
    struct event_set events;
};

struct scheduling_state {
    uint64_t voluntary_origin, involuntary_origin, system_origin, wait_origin, migrations_origin;
    uint64_t seen_ns, seen_cpu_ns;
};

struct sampler_state {
    bool has_timer, paused;
    int timer;
    uint32_t calling_samples, helping_samples;
    uint32_t last_kept;
    struct series series;
    uint64_t reading[READING_MAX_WORDS]; /* at the latest sample */
};

struct thread {
    struct lock lock; /* held by whoever takes a reading or uses the work stack */
    unsigned index;
    struct span signal_stack;
    struct { /* zeroed for each new thread */
        struct record_thread *record;
        void *(*routine)(void *);
        void *argument;
        char inherited_name[16];
        unsigned exit_rounds;
        struct calls_state calls;
        struct meter_state meter;
        struct scheduling_state scheduling;
        struct sampler_state sampler;
    };
    struct frame frames[MAX_OPEN_CALLS];
    uint32_t credits[RECORD_MAX_REGIONS]; /* file offsets, 0 before the first use */
};

/* NULL in a thread that is not recorded, and while our own code runs. */
extern _Thread_local struct thread *current_thread;

/* Live threads that have taken a sample: they share the room for series. */
extern _Atomic unsigned sampled_threads;

/* A cleared state, or NULL. Memory is reused but never unmapped, so that one thread can look at
 * another's state without a lock. */
struct thread *thread_state_take(void);
void thread_state_give_back(struct thread *thread);
void thread_state_clear(struct thread *thread);

/* The next state in use, from *cursor on; start with 0. */
struct thread *thread_state_next(unsigned *cursor);

/* Runs a function on the thread's work stack with current_thread hidden. The caller holds the
 * thread's lock and has all signals blocked. */
void thread_run_locked(struct thread *thread, void (*function)(void *), void *argument);

/* Blocks signals, takes the lock and does the same. False if the lock stayed busy. */
bool thread_run(struct thread *thread, void (*function)(void *), void *argument);

#endif
