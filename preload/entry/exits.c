/* Ways of ending a process image that run no exit handlers. */
#include "entry/next.h"
#include "entry/remote_daemons.h"
#include "entry/sandboxes.h"
#include "runtime/process.h"

#include <alloca.h>
#include <stdarg.h>
#include <sys/syscall.h>

WRAPPER(_exit) __attribute__((noreturn));
WRAPPER(_Exit) __attribute__((noreturn));
WRAPPER(execve);
WRAPPER(execvpe);
WRAPPER(fexecve);
WRAPPER(execveat);
WRAPPER(execv);
WRAPPER(execvp);
WRAPPER(execl);
WRAPPER(execlp);
WRAPPER(execle);

typedef int exec_fn(const char *, char *const[], char *const[]);

static __attribute__((noreturn)) void exit_now(int status)
{
    process_exit(status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

void wrap__exit(int status)
{
    exit_now(status);
}

void wrap__Exit(int status)
{
    exit_now(status);
}

static int exec_failed(bool finished, int result)
{
    if (finished)
        process_resume();
    return result;
}

static int replace(exec_fn *exec, const char *file, char *const arguments[],
                   char *const environment[])
{
    bool finished = process_finish(RECORD_REPLACED);
    return exec_failed(finished, exec(file, arguments, SANDBOXES_ENVIRONMENT(environment)));
}

int wrap_execve(const char *path, char *const arguments[], char *const environment[])
{
    return replace(NEXT(execve), path, remote_daemons_arguments(arguments, environment),
                   environment);
}

int wrap_execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return replace(NEXT(execvpe), file, arguments, environment);
}

int wrap_execv(const char *path, char *const arguments[])
{
    bool finished = process_finish(RECORD_REPLACED);
    return exec_failed(finished, NEXT(execv)(path, arguments));
}

int wrap_execvp(const char *file, char *const arguments[])
{
    bool finished = process_finish(RECORD_REPLACED);
    return exec_failed(finished, NEXT(execvp)(file, arguments));
}

int wrap_fexecve(int fd, char *const arguments[], char *const environment[])
{
    bool finished = process_finish(RECORD_REPLACED);
    return exec_failed(finished, NEXT(fexecve)(fd, arguments, SANDBOXES_ENVIRONMENT(environment)));
}

int wrap_execveat(int directory, const char *path, char *const arguments[],
                  char *const environment[], int flags)
{
    if (!next_exists(NEXT_execveat))
        return (int)syscall(SYS_execveat, directory, path, arguments, environment, flags);
    bool finished = process_finish(RECORD_REPLACED);
    return exec_failed(finished, NEXT(execveat)(directory, path, arguments,
                                                SANDBOXES_ENVIRONMENT(environment), flags));
}

static int replace_from_list(exec_fn *exec, const char *file, const char *first, va_list rest,
                             bool lists_environment)
{
    va_list counting;
    size_t count = 0;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);

    const char **arguments = alloca((count + 1) * sizeof *arguments);
    for (size_t i = 0; i <= count; i++)
        arguments[i] = i ? va_arg(rest, const char *) : first;
    return replace(exec, file, (char *const *)arguments,
                   lists_environment ? va_arg(rest, char *const *) : environ);
}

#define DEFINE_LIST_EXEC(name, exec, lists_environment)                                   \
    int wrap_##name(const char *file, const char *first, ...)                             \
    {                                                                                     \
        va_list rest;                                                                     \
        va_start(rest, first);                                                            \
        int result = replace_from_list(NEXT(exec), file, first, rest, lists_environment); \
        va_end(rest);                                                                     \
        return result;                                                                    \
    }

DEFINE_LIST_EXEC(execl, execve, false)
DEFINE_LIST_EXEC(execlp, execvpe, false)
DEFINE_LIST_EXEC(execle, execve, true)
