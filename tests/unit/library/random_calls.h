/* Makes chains of calls through frames of every shape that a compiler and the C library give. */
#ifndef TACHO_TESTS_RANDOM_CALLS_H
#define TACHO_TESTS_RANDOM_CALLS_H

/* Each has the ways of those before it too. */
enum call_ways {
    PLAIN_CALLS, /* frames that are sized at run time, over-aligned, large or the C library's */
    SIGNAL_CALLS,
    CONTEXT_CALLS, /* on a signal stack, or on one from makecontext, where a stack ends */
};

/* Calls the function from below that many frames of the test's own. */
void random_calls_to(void (*function)(void), unsigned depth, enum call_ways ways);

#endif
