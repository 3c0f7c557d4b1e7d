/* Recognises a program that runs under Java, node, .NET or Go. Those runtimes look up the address
 * at which a signal finds a thread, and must know it. */
#ifndef TACHO_LOADER_MANAGED_RUNTIME_H
#define TACHO_LOADER_MANAGED_RUNTIME_H

#include "loader/module.h"

/* Go's runtime also takes over the signal stack that it finds. Safe in a signal handler. It may
 * search megabytes of data, so keep the answer. */
bool go_runtime_in(const struct module *module);

/* Each of them handles SIGSEGV, so this takes the program's handler for that, or 0. Returns the
 * runtime's name, or NULL. Safe in a signal handler, for one thread at a time. */
const char *managed_runtime_name(uintptr_t handler);

#endif
