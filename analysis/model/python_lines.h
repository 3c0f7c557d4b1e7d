/* What a function or a line of Python took.
 *
 * It has its own time, and that of the native code which it calls. One of the user's also has that
 * of the packaged Python functions which it calls, and of the comprehensions in it. */
#ifndef TACHO_MODEL_PYTHON_LINES_H
#define TACHO_MODEL_PYTHON_LINES_H

#include "model/call_tree.h"

struct python_figures {
    struct stack_sums sums;
    double interpreter_s; /* the part of the time that goes to running bytecode */
    double borrowed_s;    /* the part of that in packaged functions which it calls */
    double pacing_s;      /* of the interpreter's part: see report_pacing_share */
    double elapsed_s;     /* the part of the elapsed time that its CPU time stands for */
    double asleep_s;      /* of all threads */
};

struct python_line {
    uint32_t frame;
    int number;
    struct python_figures figures;
    const char *callee; /* what it spends much of its time in, or NULL */
};

/* Those of one function, in order. */
struct python_lines {
    const struct python_line *at;
    size_t count;
};

/* The line with the most CPU time. There must be one. */
static inline const struct python_line *python_hottest_line(struct python_lines lines)
{
    const struct python_line *hottest = lines.at;
    for (const struct python_line *line = lines.at; line < lines.at + lines.count; line++)
        hottest = line->figures.sums.cpu_s > hottest->figures.sums.cpu_s ? line : hottest;
    return hottest;
}

static inline double python_native_s(const struct python_figures *figures)
{
    return figures->sums.cpu_s - figures->interpreter_s;
}

#endif
