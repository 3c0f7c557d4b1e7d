#include "runtime/region_names.h"

#include "base/memory.h"
#include "base/text.h"
#include "store/store.h"

#include <string.h>

enum { NAME_BYTES = 1024 * 1024 };

struct region {
    uint32_t name, length;
    bool is_blas;
    _Atomic bool published;
};

static struct region *regions;
static _Atomic uint32_t count;
static char *names;
static size_t names_used;

int32_t region_named(const char *name, size_t length, bool is_blas)
{
    if (!regions) {
        regions = memory_map(RECORD_MAX_REGIONS * sizeof *regions + NAME_BYTES);
        if (!regions)
            return -1;
        names = (char *)(regions + RECORD_MAX_REGIONS);
    }
    for (uint32_t id = 0; id < count; id++)
        if (regions[id].length == length && !strncmp(region_name(id), name, length))
            return (int32_t)id;
    if (count == RECORD_MAX_REGIONS || names_used + length >= NAME_BYTES)
        return -1;
    text_append(names + names_used, length + 1, name);
    regions[count] = (struct region){ (uint32_t)names_used, (uint32_t)length, is_blas, false };
    names_used += length + 1;
    return (int32_t)count++;
}

const char *region_name(uint32_t id)
{
    return names + regions[id].name;
}

bool region_is_blas(uint32_t id)
{
    return regions[id].is_blas;
}

bool regions_exist(void)
{
    return count;
}

/* Two threads may both write it; the reader does not mind. */
bool region_publish(uint32_t id)
{
    if (regions[id].published)
        return true;
    size_t bytes = regions[id].length + 1;
    struct record_region *block = store_claim(BLOCK_REGION, sizeof *block + bytes);
    if (!block)
        return false;
    block->id = id;
    block->is_blas = regions[id].is_blas;
    text_append(block->name, bytes, region_name(id));
    regions[id].published = true;
    return true;
}

void region_names_after_fork(void)
{
    for (uint32_t id = 0; id < count; id++)
        regions[id].published = false;
}
