/* What some of a function's instructions should cost: see struct code_cost. */
#ifndef TACHO_REPORT_LOOPS_COSTING_H
#define TACHO_REPORT_LOOPS_COSTING_H

#include "model/cores.h"
#include "report/loops/function_code.h"

/* The instructions that a rule may have to point at. Each may be NULL. */
struct culprits {
    const struct code_instruction *hottest, *division, *branch;
};

/* The instructions are in order of address. Unless they were counted, the machine loop with most of
 * their time stands for them all. */
struct code_cost costing_of(const struct core_timing *core, const struct function_code *code,
                            instruction_list instructions, bool is_counted,
                            struct culprits *culprits);

#endif
