#include "unwind/moved_code.h"

#include "base/search.h"

enum { MAX_AREAS = 8192 };

/* An area is in use while its end is not 0. That is written last, and read again last. */
struct area {
    _Atomic uintptr_t start, end;
    const struct origin *origins;
    unsigned origin_count;
    void *owner;
};

static struct area *areas;
static _Atomic unsigned areas_used;

bool moved_code_add(const struct moved_code *moved)
{
    unsigned index = 0;
    if (!areas)
        areas = memory_map(MAX_AREAS * sizeof *areas);
    while (index < areas_used && areas[index].end)
        index++;
    if (!areas || index == MAX_AREAS)
        return false;
    struct area *area = &areas[index];
    area->origins = moved->origins;
    area->origin_count = moved->origin_count;
    area->owner = moved->owner;
    area->start = moved->code.start;
    area->end = moved->code.end;
    areas_used += index == areas_used;
    return true;
}

void moved_code_remove(struct span span)
{
    for (unsigned i = 0; i < areas_used; i++)
        if (span_has(span, areas[i].start))
            areas[i].end = 0;
}

bool moved_code_exists(void)
{
    return areas_used;
}

static uintptr_t offset_of(const void *origins, unsigned index)
{
    return ((const struct origin *)origins)[index].offset;
}

bool moved_code_find(uintptr_t address, struct code_place *place)
{
    for (unsigned i = 0, count = areas_used; i < count; i++) {
        const struct area *area = &areas[i];
        uintptr_t end = area->end;
        if (address >= end || address < area->start || end != area->end)
            continue;
        uintptr_t offset = address - area->start;
        unsigned before = count_up_to(offset, area->origins, area->origin_count, offset_of);
        if (!before)
            return false;
        const struct origin *origin = &area->origins[before - 1];
        uintptr_t advance = origin->is_verbatim ? offset - origin->offset : 0;
        *place = (struct code_place){ origin->address + advance, origin->stack_bytes, origin->saved,
                                      origin->frame_words, area->owner };
        return true;
    }
    return false;
}
