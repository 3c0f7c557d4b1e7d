/* Helpers for the host programs. tests/hosts.bats describes what a host must do. */
#ifndef TESTS_HOST_H
#define TESTS_HOST_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps a function's symbol, its calls and the standard calling convention. */
#if __has_attribute(noipa)
#define HOOKED __attribute__((noipa, used))
#else
#define HOOKED __attribute__((noinline, used))
#endif

/* Defines a function whose exact instructions matter. */
#define ASM_FUNCTION(name, body)                                                                  \
    __asm__(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" body \
            "\n.size " #name ", . - " #name "\n.popsection")

/* Floating-point work that raises no exception, not even inexact. Makes no system call. */
void compute_steps(long steps);

/* Computes for this much thread CPU time. Async-signal-safe, and needs little stack once called. */
void compute_for_ms(int ms);

/* A thread or child body that computes through a few samples. */
void *compute_briefly(void *arg);

/* Prints and flushes the claim with its outcome; verdict() is 1 if any claim failed, else 0. */
void check(const char *claim, bool holds);
int verdict(void);

/* Ends the process with status 1, naming the step and errno on stderr. */
__attribute__((noreturn)) void give_up_on(const char *step);

static inline void require(const char *step, bool succeeded)
{
    if (!succeeded)
        give_up_on(step);
}

/* Ends the process with status 77: the system does not offer what the host is about. */
__attribute__((noreturn)) void skip(const char *reason);

pthread_t start_thread(void *(*body)(void *), void *arg);
void *join_thread(pthread_t thread);
void *run_thread(void *(*body)(void *), void *arg);

/* The child's status as a shell gives it, or -1. */
int wait_for(pid_t child);

void set_handler(int number, void (*handler)(int), int flags);
void block_all_signals(void);

/* False for SIGKILL, SIGSTOP and the signals that the C library keeps for itself. */
bool is_catchable(int number);

/* The low end of a stack with a canary area below it. Never freed. */
char *stack_create(size_t size);
bool stack_canary_intact(const char *stack);

#ifdef __cplusplus
}
#endif

#endif
