/* The calls by which a program makes, changes and frees code, or asks for certain addresses. */
#ifndef TACHO_ENTRY_PROTECTIONS_H
#define TACHO_ENTRY_PROTECTIONS_H

#include <stdbool.h>

bool protections_is_system_call(long number);

/* Makes one of those system calls, with its six arguments, as syscall does. */
long protections_system_call(long number, const long *arguments);

#endif
