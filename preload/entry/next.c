#include "entry/next.h"

#include "base/text.h"
#include "loader/loaded_symbols.h"

#include <errno.h>

#define NEXT_NAME(name) #name,
static const char *const names[NEXT_COUNT] = { NEXT_FUNCTIONS(NEXT_NAME) };
static void *_Atomic addresses[NEXT_COUNT];
static bool comes_later[NEXT_COUNT];
static _Atomic bool has_resolved;

static long not_provided(void)
{
    errno = ENOSYS;
    return -1;
}

/* From musl 1.2.4, a name such as mmap64 is no symbol: its loader gives the plain function. */
static void *find(const char *name)
{
    char plain[32] = "";
    void *address = loaded_symbol_after_us(name);
    size_t length = address ? 0 : text_length(name);
    if (length <= 2 || length > sizeof plain || !text_is(name + length - 2, "64"))
        return address;
    text_append(plain, length - 1, name);
    return loaded_symbol_after_us(plain);
}

void next_resolve_all(void)
{
    if (has_resolved)
        return;
    for (enum next_function function = 0; function < NEXT_COUNT; function++) {
        addresses[function] = find(names[function]);
        comes_later[function] = !addresses[function] && function > NEXT_LAST_OPTIONAL;
    }
    has_resolved = true;
}

void next_resolve_latecomers(void)
{
    for (enum next_function function = 0; function < NEXT_COUNT; function++)
        if (comes_later[function])
            addresses[function] = find(names[function]);
}

bool next_exists(enum next_function function)
{
    next_resolve_all();
    return addresses[function];
}

void *next_address(enum next_function function)
{
    /* Its library may have been loaded with no _init to tell us. */
    if (!addresses[function] && !next_exists(function))
        next_resolve_latecomers();
    void *address = addresses[function];
    return address ? address : (void *)not_provided;
}
