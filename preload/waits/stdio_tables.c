#include "waits/stdio_tables.h"

#include "loader/loaded_symbols.h"
#include "loader/module.h"
#include "waits/waits.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The tables lie together, so none is further than this from the one that is exported. */
enum { TABLES_REACH = 8192 };

typedef ssize_t transfer_fn(FILE *stream, void *data, ssize_t bytes);

static transfer_fn *file_read, *file_write;

static ssize_t timed_read(FILE *stream, void *data, ssize_t bytes)
{
    return TIMED(CALL_read, stream->_fileno, file_read(stream, data, bytes));
}

static ssize_t timed_write(FILE *stream, void *data, ssize_t bytes)
{
    return TIMED(CALL_write, stream->_fileno, file_write(stream, data, bytes));
}

/* A table has the two side by side. */
static void replace_in(struct span data)
{
    for (transfer_fn **slot = (transfer_fn **)round_up(data.start, sizeof *slot);
         (uintptr_t)(slot + 2) <= data.end; slot++)
        if (slot[0] == file_read && slot[1] == file_write) {
            slot[0] = timed_read;
            slot[1] = timed_write;
        }
}

/* Most builds make the tables read-only once they are relocated. The loader protects only the whole
 * pages of that segment. */
void stdio_tables_divert(void)
{
    const struct link_map *owner = loaded_symbol_owner("_IO_file_read");
    struct module libc;
    uintptr_t table = owner ? loaded_symbol_in(owner, "_IO_file_jumps").start : 0;
    if (!table)
        return;
    file_read = (transfer_fn *)loaded_symbol_in(owner, "_IO_file_read").start;
    file_write = (transfer_fn *)loaded_symbol_in(owner, "_IO_file_write").start;
    if (!module_containing((uintptr_t)file_read, &libc))
        return;

    uintptr_t page = getauxval(AT_PAGESZ);
    struct span relro = module_segment(&libc, PT_GNU_RELRO);
    struct span sealed = { relro.start & -page, relro.end & -page };
    if (memory_protect(sealed.start, sealed.end - sealed.start, PROT_READ | PROT_WRITE))
        return;
    struct span data =
        span_has(relro, table) ? relro : (struct span){ relro.start, module_extent(&libc).end };
    if (span_has(data, table))
        replace_in(span_around(data, table, TABLES_REACH, TABLES_REACH));
    memory_protect(sealed.start, sealed.end - sealed.start, PROT_READ);
}
