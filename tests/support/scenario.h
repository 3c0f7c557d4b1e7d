/* Checks that several hosts run, each through a different C library call. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include <stdbool.h>

/* One past the highest descriptor worth visiting; capped, as containers allow a billion. */
int descriptor_limit(void);

/* close_all must close every descriptor from 3 up. The freed numbers must then be the host's. */
void scenario_close_all(void (*close_all)(void));

/* Puts one file on every descriptor from 3 up. Nothing else may read, write or close them. */
void scenario_replace_all(int (*replace)(int from, int to));

/* Gives every catchable signal each disposition in turn, computing under each. */
void scenario_set_all_handlers(bool (*set)(int number, void (*handler)(int)));

/* Calls clone_work in a child of clone and in the parent at once. The child ends by `leave`. */
void scenario_clone(int flags, void (*leave)(int status));

#endif
