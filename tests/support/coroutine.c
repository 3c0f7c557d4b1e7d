#include "coroutine.h"
#include "host.h"

void coroutine_init(struct coroutine *coroutine, void (*body)(void), size_t stack_size)
{
    coroutine->stack = stack_create(stack_size);
    require("getcontext", getcontext(&coroutine->own) == 0);
    coroutine->own.uc_stack.ss_sp = coroutine->stack;
    coroutine->own.uc_stack.ss_size = stack_size;
    coroutine->own.uc_link = &coroutine->resumer;
    makecontext(&coroutine->own, body, 0);
}

void coroutine_resume(struct coroutine *coroutine)
{
    require("swapcontext", swapcontext(&coroutine->resumer, &coroutine->own) == 0);
}

void coroutine_yield(struct coroutine *coroutine)
{
    require("swapcontext", swapcontext(&coroutine->own, &coroutine->resumer) == 0);
}
