/* Builds the record of a process that never ran, from what its threads are said to have done. */
#ifndef TACHO_TESTS_SYNTHETIC_H
#define TACHO_TESTS_SYNTHETIC_H

#include "shared/query.h"
#include "shared/record.h"
#include "util/list.h"
#include "util/pair_map.h"

/* A field that is left out takes the value in its comment, or else 0. */
struct synthetic_process {
    const char *host;    /* "node" */
    const char *program; /* "solver" */
    const char *pmu;     /* "" */
    uint32_t pid;        /* 100 */
    bool is_rank;
    int rank;
    double nominal_ghz; /* 2.5 */
    double interval_s;  /* 0.01 */
    double start_s, throttled_s;
    enum flops_mode flops; /* FLOPS_COUNTERS brings cycle counters too; the others use the probe */
    bool adds_code;
    uint16_t counter_kinds, code_kinds;
    bool was_killed;
    bool counts_user_only;
    struct record_cpu cpu;
    uint32_t machine; /* EM_X86_64 */
};

/* Steady work. Rates are for a second on a CPU. */
struct synthetic_work {
    double seconds, ghz;
    double gflops; /* counted, or with FLOPS_BLAS done in calls too short to be listed */
    enum code_kind code;
    bool is_single, is_512_bits;
    const char *code_bytes; /* a sample's own, in place of the last three */
    double waiting, stolen; /* shares of the time */
    double stopped, system; /* shares of the CPU time: with the core's clock off, in the kernel */
    double migrations_per_s, switches_per_s;
    bool in_blas_call, helps_blas_call;
    double code_gflops;   /* in counted code */
    double shared_gflops; /* in counted code that the counters see too */
    double copying;       /* the share of the CPU time that tacho took to copy code */
    const char *callers;  /* such as "main;solve", for samples with stacks */
    uint16_t sample_flags;
    bool is_unsampled;
    bool never_returns; /* from synthetic_call */
};

struct synthetic {
    struct synthetic_process process;
    struct record_header *header; /* the start of header->used bytes */
    struct record_thread *thread;
    struct record_call *last_call;
    struct record_credit *last_credit;
    uint32_t threads, regions, calling_samples, helping_samples;
    LIST(struct record_stack_node *) nodes;
    struct pair_map node_numbers, functions;
};

struct synthetic synthetic_begin(struct synthetic_process process);

/* Says that it ran on a Xeon Gold 6148, and was allowed the first 64 of 80 CPUs. */
void synthetic_describe_node(struct synthetic *record, const char *kernel_release);

/* Starts a thread, alone on the core of that number. What follows is this thread's. */
void synthetic_thread(struct synthetic *record, const char *name, uint32_t cpu, double start_s);
void synthetic_work(struct synthetic *record, struct synthetic_work work);
void synthetic_sleep(struct synthetic *record, double seconds);

/* A sleep that the record lists. The callers are as in synthetic_work. */
void synthetic_wait(struct synthetic *record, enum wait_call call, const char *callers,
                    double seconds);

/* One listed call, of a region of its own, during the work. With FLOPs it is a BLAS call. */
void synthetic_call(struct synthetic *record, const char *name, double blas_flops,
                    struct synthetic_work work);

/* A second call of the latest BLAS routine, which never returns. */
void synthetic_unfinished_call(struct synthetic *record, double blas_flops,
                               struct synthetic_work work);

/* Says that the code of this kind was one unnamed function of a library. */
void synthetic_library(struct synthetic *record, const char *path, enum code_kind code);

/* Says that the code of this kind was one function, which was counted from this moment on. */
void synthetic_count_from_now(struct synthetic *record, enum code_kind code, double flops);

void synthetic_note(struct synthetic *record, enum note_code code, int number, const char *subject,
                    const char *reason);

/* Ends the process, and returns the size of its record. The caller frees the header. */
size_t synthetic_end(struct synthetic *record);

/* Ends it, writes DIRECTORY/HOST.PID.tacho and frees it. */
void synthetic_save(struct synthetic *record, const char *directory);

/* It ends the program if it fails. */
void write_file(const char *path, const void *bytes, size_t size);

#endif
