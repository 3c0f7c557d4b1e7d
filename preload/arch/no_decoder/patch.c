/* No code is patched here, and none of ours lies near the program's. */
#include "arch/patch.h"

#include "arch/near_memory.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool patch_open(struct span code, const struct mapping *mapping)
{
    return false;
}

void patch_close(void)
{
}

bool patch_is_in_place(const struct patch *patch)
{
    return false;
}

void patch_undo(const struct patch *patch, struct span code)
{
}

void *near_memory_map(struct span code, size_t bytes)
{
    return NULL;
}

struct span near_memory_borrowed(void)
{
    return (struct span){ 0, 0 };
}

void near_memory_stop_borrowing(void)
{
}

void near_memory_give_back(void)
{
}

/* NOLINTEND(misc-unused-parameters) */
