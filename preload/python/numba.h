/* Records the names of the functions that numba compiles.
 *
 * Its LLVM lists every object that it loads for a debugger, through GDB's JIT interface: each is an
 * ELF image in memory, whose sections have their real addresses. The kernel copies what we read. */
#ifndef TACHO_PYTHON_NUMBA_H
#define TACHO_PYTHON_NUMBA_H

#include <link.h>
#include <stdint.h>

/* For each module, at the start or inside dlopen. */
void numba_notice(const struct link_map *module);

/* For a frame in generated code. Safe in signal handlers on many threads at once. */
void numba_name_code(uintptr_t pc);

void numba_after_fork(void);

#endif
