/* Tells which loop of the source each machine loop and each instruction belongs to.
 *
 * Debug information has no loops, only a line for each instruction, and a compiler moves those
 * about. So a loop is taken to begin at the line of the branches that steer it, in the innermost
 * inlined function that has most of its instructions. Machine loops that lie side by side and do
 * the work of the same line are one source loop. So is the code around them that has its lines,
 * such as a remainder that was unrolled in full. */
#ifndef TACHO_REPORT_LOOPS_SOURCE_LOOPS_H
#define TACHO_REPORT_LOOPS_SOURCE_LOOPS_H

#include "report/loops/function_code.h"

struct source_loop {
    int parent;                       /* before it in the list, or NO_LOOP */
    const struct source_place *place; /* of one of its instructions; NULL if it has no lines */
    size_t depth;                     /* the index of the frame there that it is in */
    int first_line, last_line;
};

struct source_loops {
    LIST(struct source_loop) all;
    int *of_loops, *of_instructions; /* by the code's indices; NO_LOOP for none */
};

struct source_loops source_loops_find(const struct function_code *code);
void source_loops_free(struct source_loops *loops);

/* The instruction's line in the loop's own function, or 0. */
int source_loop_line_of(const struct source_loop *loop, const struct code_instruction *instruction);

#endif
