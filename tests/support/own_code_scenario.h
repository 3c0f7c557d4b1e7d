/* Checks that several x86-64 hosts run, each built or calling the kernel in a different way. */
#ifndef TESTS_OWN_CODE_SCENARIO_H
#define TESTS_OWN_CODE_SCENARIO_H

#include "own_code.h"

/* Adds, in a loop whose instructions are all shorter than a jump, as is usual in scalar code. A
 * jump there borrows the next bytes, which put its target 1.7 GB above the program. */
generated_fn short_instructions;

/* Warms up short_instructions and accumulate, and then takes 3 GB with sbrk. */
void scenario_grow_heap(void);

/* Runs loops while the thread pointer leads to a page with nothing around it, in three children. */
void scenario_own_thread_pointer(void (*set)(void *pointer));

#endif
