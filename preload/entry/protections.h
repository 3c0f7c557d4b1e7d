/* The calls by which a program makes, changes and frees code, or asks for certain addresses. */
#ifndef TACHO_ENTRY_PROTECTIONS_H
#define TACHO_ENTRY_PROTECTIONS_H

#include <stdbool.h>

bool protections_is_system_call(long number);

/* Makes one of those system calls, with its six arguments, as syscall does. */
long protections_system_call(long number, const long *arguments);

/* Takes our patches out of all counted code. */
void protections_retire_copies(void);

/* In a sandbox any system call of ours might kill, so the copies go first, and later changes are
 * not looked at. False, with nothing done, in a child that shares its parent's memory. The second
 * is for when the sandbox was refused. */
bool protections_enter_sandbox(void);
void protections_leave_sandbox(void);

#endif
