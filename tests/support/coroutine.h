#ifndef TESTS_COROUTINE_H
#define TESTS_COROUTINE_H

#include <stddef.h>
#include <ucontext.h>

struct coroutine {
    ucontext_t own, resumer;
    char *stack; /* from stack_create */
};

/* When body returns, so does the last coroutine_resume. */
void coroutine_init(struct coroutine *coroutine, void (*body)(void), size_t stack_size);
void coroutine_resume(struct coroutine *coroutine);
void coroutine_yield(struct coroutine *coroutine);

#endif
