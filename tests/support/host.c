#include "host.h"

#include "cpu_budget.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANARY_BYTES = 32 * 1024, CANARY = 0x5a, STATUS_SKIPPED = 77, CHILD_CPU_S = 3 };

static atomic_bool any_failed;

void compute_steps(long steps)
{
    volatile double x = 2;
    for (long i = 0; i < steps; i++)
        x = x * 0.5 + 1;
    if (x != 2)
        abort();
}

void compute_for_ms(int ms)
{
    struct cpu_budget budget = cpu_budget_of(ms * 1000000LL);
    while (cpu_budget_lasts(&budget))
        compute_steps(50000);
}

void *compute_briefly(void *arg)
{
    compute_for_ms(30);
    return arg;
}

void check(const char *claim, bool holds)
{
    printf("%s: %s\n", claim, holds ? "yes" : "no");
    fflush(stdout);
    if (!holds)
        any_failed = true;
}

int verdict(void)
{
    return any_failed;
}

bool is_child_for(const char *claim)
{
    pid_t child = fork();
    if (child == 0) {
        require("setrlimit", !setrlimit(RLIMIT_CPU, &(struct rlimit){ CHILD_CPU_S, CHILD_CPU_S }));
        return true;
    }
    int status = wait_for(child);
    if (status == STATUS_SKIPPED)
        exit(status);
    check(claim, status == 0);
    if (status > 1)
        fprintf(stderr, "%s: status %d\n", claim, status);
    return false;
}

void give_up_on(const char *step)
{
    perror(step);
    _exit(1);
}

void skip(const char *reason)
{
    puts(reason);
    exit(STATUS_SKIPPED);
}

pthread_t start_thread(void *(*body)(void *), void *arg)
{
    pthread_t thread;
    require("pthread_create", pthread_create(&thread, NULL, body, arg) == 0);
    return thread;
}

pthread_t start_thread_on(void *stack, size_t size, void *(*body)(void *), void *arg)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    require("pthread_create", pthread_create(&thread, &attributes, body, arg) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result;
    require("pthread_join", pthread_join(thread, &result) == 0);
    return result;
}

void *run_thread(void *(*body)(void *), void *arg)
{
    return join_thread(start_thread(body, arg));
}

int wait_for(pid_t child)
{
    int status;
    if (child <= 0 || waitpid(child, &status, 0) != child)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

pid_t fork_by_syscall(void)
{
#ifdef SYS_fork
    return syscall(SYS_fork);
#else
    return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#endif
}

void stay_on_one_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    require("sched_setaffinity", sched_setaffinity(0, sizeof one, &one) == 0);
}

bool become_real_time(int priority)
{
    const struct sched_param parameters = { .sched_priority = priority };
    return sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &parameters) == 0;
}

void set_handler(int number, void (*handler)(int), int flags)
{
    struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
    require("sigaction", sigaction(number, &action, NULL) == 0);
}

void set_info_handler(int number, info_handler_fn *handler, int flags)
{
    struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags };
    require("sigaction", sigaction(number, &action, NULL) == 0);
}

void set_alarm_us(int us)
{
    const struct itimerval once = { .it_value.tv_usec = us };
    require("setitimer", setitimer(ITIMER_REAL, &once, NULL) == 0);
}

void block_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    require("pthread_sigmask", pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
}

bool is_catchable(int number)
{
    return number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
}

char *stack_create(size_t size)
{
    char *area =
        mmap(NULL, CANARY_BYTES + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require("mmap", area != MAP_FAILED);
    memset(area, CANARY, CANARY_BYTES);
    return area + CANARY_BYTES;
}

bool stack_canary_intact(const char *stack)
{
    for (const char *byte = stack - CANARY_BYTES; byte < stack; byte++)
        if (*byte != CANARY)
            return false;
    return true;
}
