/* sandbox [OPTION...] RULE... -- COMMAND...: runs it under a seccomp filter.
 *
 * A rule is ACTION:CALL, or ACTION:CALL:BITS for calls whose third argument has all of the bits.
 * The actions are kill, kill-thread, trap, refuse and allow. The call "rest" is any other. A +
 * among the rules begins another filter.
 *
 *   --unseen  installs it by a system call instruction of our own, which no preload can see
 *   --spawn   starts the command with posix_spawn, and waits for it
 *   --copy    gives execve a copy of the environment that was made before the filter */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../preload/base/syscall.h"

enum { MAX_STEPS = 1024, MAX_VARIABLES = 1024 };

static struct sock_filter steps[MAX_STEPS];
static unsigned short count;
static bool is_unseen;

static void fail(const char *what)
{
    perror(what);
    exit(127);
}

static unsigned action_named(const char *name)
{
    return !strcmp(name, "kill")          ? SECCOMP_RET_KILL_PROCESS
           : !strcmp(name, "kill-thread") ? SECCOMP_RET_KILL_THREAD
           : !strcmp(name, "trap")        ? SECCOMP_RET_TRAP
           : !strcmp(name, "refuse")      ? SECCOMP_RET_ERRNO | EPERM
                                          : SECCOMP_RET_ALLOW;
}

static void add(unsigned short code, unsigned value, unsigned char skipped_unless)
{
    steps[count++] = (struct sock_filter){ code, 0, skipped_unless, value };
}

/* The calls are numbers here: tests/e2e/safety/seccomp.bats looks their names up. */
static void add_rule(char *rule)
{
    const char *action = strsep(&rule, ":"), *call = strsep(&rule, ":");
    unsigned bits = rule ? (unsigned)strtoul(rule, NULL, 0) : 0;
    if (call && strcmp(call, "rest") != 0) {
        add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
        add(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)atoi(call), 4);
        add(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2]), 0);
        add(BPF_ALU | BPF_AND | BPF_K, bits, 0);
        add(BPF_JMP | BPF_JEQ | BPF_K, bits, 1);
    }
    add(BPF_RET | BPF_K, action_named(action), 0);
}

/* The first filter goes by prctl, and later ones as libseccomp's do. */
static void install(void)
{
    static int installed;
    add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
    struct sock_fprog program = { count, steps };
    if (is_unseen     ? sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program)
        : installed++ ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program)
                      : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        fail("seccomp");
    count = 0;
}

int main(int argc, char **argv)
{
    static char *copy[MAX_VARIABLES];
    bool spawns = false, copies = false;
    int at = 1, status;
    pid_t child;

    for (int i = 0; environ[i] && i < MAX_VARIABLES - 1; i++)
        copy[i] = environ[i];
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    for (; at < argc && strcmp(argv[at], "--") != 0; at++)
        if (!strcmp(argv[at], "--unseen"))
            is_unseen = true;
        else if (!strcmp(argv[at], "--spawn"))
            spawns = true;
        else if (!strcmp(argv[at], "--copy"))
            copies = true;
        else if (!strcmp(argv[at], "+"))
            install();
        else
            add_rule(argv[at]);
    if (++at >= argc)
        return 2;
    install();
    if (spawns && !posix_spawnp(&child, argv[at], NULL, NULL, argv + at, environ) &&
        waitpid(child, &status, 0) == child)
        return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (copies)
        execvpe(argv[at], argv + at, copy);
    else if (!spawns)
        execvp(argv[at], argv + at);
    fail(argv[at]);
}
