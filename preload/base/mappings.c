#include "base/mappings.h"

#include "base/syscall.h"
#include "shared/ascii.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

typedef bool visitor_fn(const struct mapping *mapping, void *context);

static bool may_query = true;

void mappings_forgo_query(void)
{
    may_query = false;
}

long mappings_open(void)
{
    return sys_call(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
}

/* A line begins "START-END rwxp ". */
enum field { FIELD_START, FIELD_END, FIELD_PERMISSIONS, FIELD_REST };

static enum field read_character(char character, enum field field, struct mapping *mapping)
{
    uintptr_t *bound = field == FIELD_START ? &mapping->pages.start : &mapping->pages.end;
    if (field == FIELD_REST)
        return field;
    if (character == (field == FIELD_START ? '-' : ' '))
        return field + 1;
    if (field != FIELD_PERMISSIONS) {
        *bound = ascii_add_hexadecimal(*bound, character);
        return field;
    }
    mapping->protection |= (character == 'r' ? PROT_READ : 0) |
                           (character == 'w' ? PROT_WRITE : 0) | (character == 'x' ? PROT_EXEC : 0);
    mapping->is_shared |= character == 's';
    return field;
}

void mappings_each(long file, visitor_fn *visit, void *context)
{
    char text[512] = "";
    struct mapping mapping = { 0 };
    enum field field = FIELD_START;

    for (long count; (count = sys_call(SYS_read, file, text, sizeof text)) > 0;)
        for (const char *at = text; at < text + count; at++) {
            if (*at != '\n') {
                field = read_character(*at, field, &mapping);
                continue;
            }
            if (!visit(&mapping, context))
                return;
            mapping = (struct mapping){ 0 };
            field = FIELD_START;
        }
}

/* Visits the mappings from an address on, without the text of all that come before. False if the
 * kernel does not offer the query. */
static bool query_each(long file, uintptr_t address, visitor_fn *visit, void *context)
{
    enum { PERMISSIONS = PROT_READ | PROT_WRITE | PROT_EXEC, SHARED = 8, COVERING_OR_NEXT = 0x10 };
    for (;;) {
        struct mappings_query query = { sizeof query, COVERING_OR_NEXT, .address = address };
        long result = sys_call(SYS_ioctl, file, MAPPINGS_QUERY, &query);
        if (result)
            return result == -ENOENT;
        struct mapping mapping = { { query.start, query.end },
                                   (int)(query.permissions & PERMISSIONS),
                                   query.permissions & SHARED };
        if (!visit(&mapping, context))
            return true;
        address = query.end;
    }
}

struct search {
    uintptr_t address, end;
    struct mapping run;
};

static bool extend_run(const struct mapping *next, void *context)
{
    struct search *search = context;
    struct mapping *run = &search->run;
    if (next->pages.start == run->pages.end && next->protection == run->protection &&
        next->is_shared == run->is_shared)
        run->pages.end = next->pages.end;
    else if (run->pages.end <= search->address)
        *run = *next;
    else
        return false;
    return run->pages.end < search->end;
}

bool mapping_around(struct span bounds, uintptr_t address, struct mapping *found)
{
    struct search search = { .address = address, .end = bounds.end };
    long file = mappings_open();
    if (file < 0)
        return false;
    if (!may_query || !query_each(file, bounds.start, extend_run, &search))
        mappings_each(file, extend_run, &search);
    sys_call(SYS_close, file);
    *found = span_has(search.run.pages, address) ? search.run : (struct mapping){ 0 };
    found->pages = span_within(found->pages, bounds);
    return true;
}
