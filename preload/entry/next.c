#include "entry/next.h"

#include <dlfcn.h>

#define NEXT_NAME(name) #name,
static const char *const names[NEXT_COUNT] = { NEXT_FUNCTIONS(NEXT_NAME) };
static void *_Atomic addresses[NEXT_COUNT];

void *next_address(enum next_function function)
{
    /* Before glibc 2.36 dlsym gives the oldest version, and these two have changed since. */
    if (!addresses[function])
        addresses[function] = function == NEXT_timer_create || function == NEXT_lio_listio
                                  ? dlvsym(RTLD_NEXT, names[function], "GLIBC_2.34")
                                  : dlsym(RTLD_NEXT, names[function]);
    return addresses[function];
}

void next_resolve_all(void)
{
    for (enum next_function function = 0; function < NEXT_COUNT; function++)
        next_address(function);
}
