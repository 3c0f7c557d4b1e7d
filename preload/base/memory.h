/* Memory that does not come from the program's allocator, and touching memory without faults. */
#ifndef TACHO_BASE_MEMORY_H
#define TACHO_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The smallest page size; safe as a stride on machines with larger ones. */
enum { SMALL_PAGE = 4096 };

struct span {
    uintptr_t start, end;
};

static inline bool span_has(struct span span, uintptr_t address)
{
    return address >= span.start && address < span.end;
}

/* The part of a span that lies near an address in it. */
static inline struct span span_around(struct span span, uintptr_t address, size_t before,
                                      size_t after)
{
    return (struct span){ address - span.start > before ? address - before : span.start,
                          span.end - address > after ? address + after : span.end };
}

static inline size_t round_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* Zeroed pages that cost nothing until they are touched, or NULL. */
void *memory_map(size_t bytes);
void memory_unmap(void *start, size_t bytes);

bool memory_is_readable(uintptr_t address);

/* Compares 32 aligned bits. Safe even if another thread unmaps them meanwhile. */
bool memory_holds(uintptr_t address, uint32_t value);

/* Makes the page ready for a write. False where the write would raise SIGBUS, as on a full disk. */
bool memory_reserve(void *address);

#endif
