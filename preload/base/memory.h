/* Memory that does not come from the program's allocator, and touching memory without faults. */
#ifndef TACHO_BASE_MEMORY_H
#define TACHO_BASE_MEMORY_H

#include "base/span.h"

#define MEMORY_SHORTAGE "there is not enough memory; raise ulimit -v"

/* Zeroed pages that cost nothing until they are touched, or NULL. */
void *memory_map(size_t bytes);
void memory_unmap(void *start, size_t bytes);

/* mprotect, which returns 0 or a negative errno. */
long memory_protect(uintptr_t start, size_t bytes, int protection);

/* NULL, or why no code that we write could be run. */
const char *memory_execution_denial(void);

/* memcmp may be intercepted by a sanitizer that cannot be entered from our signal handler. */
bool memory_is_equal(const void *a, const void *b, size_t bytes);

bool memory_is_readable(uintptr_t address);

/* The unbroken readable part of a span around an address in it. */
struct span memory_readable_around(struct span span, uintptr_t address);

/* False unless all could be read. The kernel copies, so another thread may unmap them meanwhile.
 * Where it will not, or after memory_forgo_kernel_copies, they are only tested first. */
bool memory_copy(void *to, uintptr_t from, size_t bytes);
void memory_forgo_kernel_copies(void);

/* For an address that is only a guess. Returns how many the kernel copied. */
size_t memory_copy_by_kernel(void *to, uintptr_t from, size_t bytes);

/* Compares 32 aligned bits. Safe even if another thread unmaps them meanwhile. */
bool memory_holds(uintptr_t address, uint32_t value);

/* Whether the page is readable and holds an ELF header, with its whole table of segments. */
bool memory_holds_elf_header(uintptr_t page);

/* Makes the page ready for a write. False where the write would raise SIGBUS, as on a full disk. */
bool memory_reserve(void *address);

#endif
