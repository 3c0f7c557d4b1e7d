/* Reading a seccomp filter's classic BPF. It makes no system call. */
#ifndef TACHO_ENVIRONMENT_SECCOMP_PROGRAM_H
#define TACHO_ENVIRONMENT_SECCOMP_PROGRAM_H

#include "environment/own_calls.h"

#include <linux/filter.h>

/* The calls of ours that it forbids. The kernel must have accepted the program, which shows that
 * its jumps and offsets are in range. */
call_set seccomp_program_forbids(const struct sock_fprog *program);

#endif
