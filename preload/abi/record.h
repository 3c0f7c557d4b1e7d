/* The record file: one per process image. docs/record-format.md describes it.
 *
 * A header is followed by blocks, each claimed once and written by one thread at a time.
 * All counts are cumulative, so the file is meaningful whenever the process is killed. */
#ifndef TACHO_ABI_RECORD_H
#define TACHO_ABI_RECORD_H

#include <stddef.h>
#include <stdint.h>

#define RECORD_MAGIC "TACHOREC"
#define RECORD_SUFFIX ".tacho"

enum {
    RECORD_VERSION = 1,
    RECORD_ALIGNMENT = 64, /* a cache line, so that writers do not share one */
    RECORD_MAX_BYTES = 64000000 / 4096 * 4096,
    RECORD_MAX_EVENTS = 24,
    RECORD_MAX_REGIONS = 8192,
    RECORD_CODE_BEFORE = 8,
    RECORD_CODE_BYTES = 48,
    RECORD_RATIO_SHIFT = 16, /* fraction bits of a fixed-point ratio */
};

/* Set in record_header.used once no more blocks may be claimed. */
#define RECORD_CLOSED (UINT64_C(1) << 63)

enum record_state { RECORD_RUNNING, RECORD_EXITED, RECORD_REPLACED, RECORD_SANDBOXED };

enum flops_mode { FLOPS_AUTO, FLOPS_COUNTERS, FLOPS_BLAS, FLOPS_CODE, FLOPS_OFF, FLOPS_MODES };

enum event_role { ROLE_EXTRA, ROLE_CYCLES, ROLE_REF_CYCLES, ROLE_INSTRUCTIONS, ROLE_FLOPS };

/* A reading is an array of counts since the thread began: these, then one per event. */
enum reading_word {
    READING_CPU_NS,
    READING_PROBED_NS,   /* CPU time for which the probe gave a clock */
    READING_PROBE_WORK,  /* that time, multiplied by the cycles per tick it gave */
    READING_USER_NS,     /* CPU time of the stretches that had no system time */
    READING_USER_CYCLES, /* cycles counted in those stretches */
    READING_CODE_FLOPS,
    READING_EVENTS,
    READING_MAX_WORDS = READING_EVENTS + RECORD_MAX_EVENTS,
};

enum record_limit {
    LIMIT_RECORD_FULL = 1 << 0,
    LIMIT_DISK_FULL = 1 << 1,
    LIMIT_THREADS = 1 << 2,
    LIMIT_CALL_SITES = 1 << 3,
    LIMIT_CALL_DEPTH = 1 << 4,
    LIMIT_CODE_SITES = 1 << 5,
    LIMIT_CODE_READ_ONLY = 1 << 6,
};

enum cpu_feature { CPU_AVX = 1 << 0, CPU_FMA = 1 << 1, CPU_AVX512 = 1 << 2, CPU_VIRTUAL = 1 << 3 };

/* The TSC and CLOCK_MONOTONIC_RAW at one moment. */
struct record_time {
    uint64_t ticks, ns;
};

struct record_cpu {
    char vendor[16], brand[48]; /* empty until the process has done some work */
    uint32_t family, model, features, reserved;
};

struct record_header {
    char magic[8];
    uint32_t version, header_size;
    uint64_t used;
    uint64_t checksum; /* 0 unless the process exited with nothing left to write */
    uint32_t state, limits;
    uint32_t pid, parent_pid;
    int32_t rank;     /* -1 outside a parallel launch */
    uint32_t machine; /* ELF machine number */
    uint32_t interval_us;
    uint16_t flops_asked, flops_mode;
    uint32_t event_count, forked;
    struct record_time opened; /* with a later time, gives the TSC rate */
    struct record_time start, end;
    uint64_t start_unix_ns;
    uint64_t cpu_ns;       /* of the whole process, at the end */
    uint64_t throttled_ns; /* of its cgroup, from start to end */
    struct record_cpu cpu;
    char host[72], run[64], job[64], pmu[32];
    char program[64];
    uint64_t command_bytes; /* before it was cut to fit */
    char command[1024];     /* each argument ends in NUL */
};

enum block_type {
    BLOCK_EVENT = 1,
    BLOCK_NOTE,
    BLOCK_THREAD,
    BLOCK_SAMPLES,
    BLOCK_REGION,
    BLOCK_CREDIT,
    BLOCK_CALLS,
    BLOCK_MODULE,
};

/* Zero words between blocks are space that was claimed and never written. */
struct record_block {
    uint32_t type, size;
};

struct record_event {
    struct record_block block;
    uint16_t role, weight; /* weight: FLOPs per count */
    uint16_t counts_kernel, asked_for;
    char name[112];
};

enum note_code {
    NOTE_NO_PMU,        /* number: errno of perf_event_open; reason: the paranoid level */
    NOTE_NO_PAPI,       /* reason: why it did not load or start */
    NOTE_EVENT_FAILED,  /* subject: event; reason: PAPI's */
    NOTE_FLOPS_MISSING, /* subject: the arithmetic that no counter was left for */
    NOTE_NO_FLOP_EVENT, /* the CPU has none */
    NOTE_FLOPS_INEXACT, /* reason: how this CPU's FLOP events err */
    NOTE_BAD_SETTING,   /* subject: variable; reason: what it takes */
    NOTE_SYMBOL_WANTED, /* subject: pattern; number: its index, as in the next four */
    NOTE_SYMBOL_HOOKED,
    NOTE_SYMBOL_REFUSED, /* subject: symbol; number is -1 for a BLAS routine hooked by default */
    NOTE_SYMBOL_ALIAS,   /* reason: the region that has the same code */
    NOTE_SYMBOL_SIMILAR, /* reason: a symbol that nearly matches */
    NOTE_NO_HOOKS,       /* reason: why no function can be hooked */
    NOTE_NO_CODE_COUNT,  /* reason: why code cannot be counted */
    NOTE_CODE_MASKED,    /* masked AVX-512 operations are being counted at full width */
    NOTE_CODES,
};

struct record_note {
    struct record_block block;
    uint32_t code;
    int32_t number;
    char text[]; /* subject, NUL, reason, NUL */
};

enum thread_flag {
    THREAD_ENDED = 1 << 0,
    THREAD_COUNTING = 1 << 1, /* it got an event set */
    THREAD_NO_DESCRIPTORS = 1 << 2,
    THREAD_COUNTERS_GONE = 1 << 3, /* its event set stopped answering */
    THREAD_NO_TIMER = 1 << 4,
    THREAD_SMALL_SIGNAL_STACK = 1 << 5,
    THREAD_EXACT_WAIT = 1 << 6, /* wait_ns is the scheduler's, not a bound from samples */
    THREAD_EXACT_MIGRATIONS = 1 << 7,
    THREAD_HAS_TOPOLOGY = 1 << 8,
};

struct record_thread {
    struct record_block block;
    uint32_t tid, flags;
    char name[16];
    struct record_time start, last;
    uint32_t cpu, core, socket;
    uint32_t migrations;
    uint64_t voluntary_switches, involuntary_switches;
    uint64_t wait_ns, stolen_ns, system_ns;
    uint64_t short_blas_flops; /* of outermost BLAS calls that have no record_call */
    uint32_t samples;
    uint32_t bad_readings; /* discarded, then read again */
    uint32_t void_events;  /* bit per event: its count cannot be trusted */
    uint32_t reserved;
    uint64_t reading[];
};

enum sample_flag {
    SAMPLE_COUNTED = 1 << 0, /* --flops code was counting the code at pc */
    SAMPLE_CROWDED = 1 << 1, /* so little code, for one counter, that the counter slows it */
};

struct record_sample {
    struct record_time time;
    uint64_t pc, short_blas_flops;
    uint16_t cpu, flags;
    uint32_t samples;                /* taken so far; more than were kept once the series thins */
    uint32_t calling_samples;        /* of those, inside a BLAS call of its own */
    uint32_t helping_samples;        /* of those, while only other threads were inside one */
    uint8_t code[RECORD_CODE_BYTES]; /* around pc; zero where unreadable */
    uint64_t reading[];
};

/* BLOCK_SAMPLES or BLOCK_CALLS. An item exists once count includes it. */
struct record_series {
    struct record_block block;
    uint32_t thread; /* file offset of its record_thread */
    uint32_t count;
    uint64_t items[];
};

struct record_call {
    uint64_t start_ticks, end_ticks, blas_flops;
    uint32_t region;
    uint32_t outermost_blas;
};

struct record_region {
    struct record_block block;
    uint32_t id, is_blas;
    char name[];
};

/* What one thread did while one region was open. */
struct record_credit {
    struct record_block block;
    uint32_t thread, region;
    uint64_t calls, ticks;
    uint64_t open_since, first_entry, last_exit; /* ticks; open_since is 0 between calls */
    uint64_t last_duration;
    uint64_t blas_flops;
    uint64_t helping_ns; /* CPU time while only other threads were inside */
    uint64_t sole_share; /* over inside_samples, the sum of 1 / threads inside, as a ratio */
    uint32_t samples, inside_samples;
    uint32_t measured_calls;  /* read at both edges */
    uint32_t abandoned_calls; /* left by longjmp, an exception or a stack switch */
    uint64_t reading[];
};

struct record_module {
    struct record_block block;
    uint64_t start, end, load_bias;
    char path[];
};

static inline size_t record_reading_bytes(uint32_t event_count)
{
    return (READING_EVENTS + (size_t)event_count) * sizeof(uint64_t);
}

#endif
