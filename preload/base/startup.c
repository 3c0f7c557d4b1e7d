#include "base/startup.h"

#include "base/libc_kind.h"

#include <stdint.h>

/* The dynamic loader's pointer to argc; argv and the environment follow it. */
extern GLIBC_ONLY void *__libc_stack_end;

char **startup_arguments(void)
{
    return (char **)__libc_stack_end + 1;
}

char **startup_environment(void)
{
    return startup_arguments() + *(uintptr_t *)__libc_stack_end + 1;
}
