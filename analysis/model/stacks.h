/* All that a report has from the samples' stacks. Frames and nodes are indices in its tree. */
#ifndef TACHO_MODEL_STACKS_H
#define TACHO_MODEL_STACKS_H

#include "model/call_tree.h"
#include "model/elapsed.h"
#include "model/python_lines.h"
#include "timeline/window.h"

/* The tree told apart by lines too, for the formats that have them. Site 0 is the root. */
struct call_site {
    uint32_t parent, node;
    struct source_position at; /* in its own function */
    double cpu_s, samples;
    double elapsed_s; /* the part of the elapsed time that its CPU time or sleep stands for */
    double pacing_s;  /* of its time outside the kernel: see report_pacing_share */
};

/* Time in a library, given to the user's function that called it. */
struct library_time {
    uint32_t caller;       /* 0 where no frame of the user's is on the stack */
    uint32_t entry;        /* the library's frame by which most of it came */
    const char *called_as; /* the symbol of that, or NULL if it has none */
    uint32_t above;        /* the function that called the caller for most of it, or 0 */
    struct source_position called_at;
    enum activity activity;
    double cpu_s, share;
    double elapsed_s, pacing_s; /* as in a site, but without sleep */
};

/* Time in the code of a user's function that was inlined in another. */
struct inlined_time {
    uint32_t host, frame;
    double cpu_s, share;
};

/* Sleep, or time in the kernel, given to the line of the user's that led to it. */
struct charge {
    uint32_t caller; /* 0 where no frame of the user's is on the stack */
    struct source_position at;
    const char *call;    /* NULL if unknown; for the kernel's time, NULL stands for page faults */
    const char *through; /* the library's function that the user called, if that is another */
    enum wait_kind kind; /* of kernel time too, if that is only a runtime's way of waiting */
    enum activity activity; /* of the library that it was in */
    double seconds;         /* of all threads */
    double elapsed_s;       /* its part of the elapsed time */
    double pacing_s;        /* of kernel time: see report_pacing_share */
    double calls;           /* NAN if unknown */
    bool is_unfinished, is_estimate;
};

typedef LIST(struct charge) charge_list;

/* The part of the tree that belongs to a phase, a rank or a thread. */
struct tree_part {
    enum { PART_OF_PHASE, PART_OF_RANK, PART_OF_THREAD } kind;
    size_t index; /* in the report: of the phase, the rank's process or the thread */
    float *own_s; /* for each node */
};

/* A thread's samples in a row that have the node on their stack. */
struct stack_span {
    uint32_t thread, node;
    struct window window;
};

enum { MAX_SPAN_THREADS = 64, MAX_STACK_SPANS = 100000 };

struct stacks {
    bool are_recorded; /* else each sample has only its own function */
    struct call_tree tree;
    LIST(struct call_site) sites;
    LIST(struct library_time) library_times; /* the longest first */
    LIST(struct inlined_time) inlined_times; /* likewise */
    charge_list waits, kernel_times;         /* those with most of the elapsed time first */
    LIST(struct python_line) python_lines;   /* by their frame, then their number */
    double python_s;                         /* the CPU time under Python's frames */

    /* These are made only if a timeline is asked for. */
    LIST(struct tree_part) parts;
    LIST(struct stack_span) spans; /* each before those within it */
    bool lacks_spans;              /* the shortest are left out, or those of some threads */
};

/* Shares of the sampled time. A stack with a gap has both of its ends. */
struct wholeness {
    double whole, with_gap, cut[TREE_FRAME_KINDS];
};

struct wholeness stacks_wholeness(const struct stacks *stacks);

/* The sampled CPU time that the tree holds. */
double stacks_cpu_s(const struct stacks *stacks);

/* The caller, or else the library. */
const char *stacks_caller_label(const struct stacks *stacks, const struct library_time *time);

/* Such as "formatting text (sprintf)". The caller frees it. */
char *stacks_activity_words(const struct library_time *time);

/* What that line of a Python function spends much of its time in, or NULL. */
const char *stacks_python_callee(const struct stacks *stacks, struct source_position at);

/* Adds the sums and the flags. */
void charge_add(struct charge *sum, const struct charge *part);

/* Such as "ask_helper (fgets, delays.c:33)", or NULL if nothing is known. The caller frees it. */
char *stacks_charge_place(const struct stacks *stacks, const struct charge *charge, size_t columns);

void stacks_free(struct stacks *stacks);

#endif
