#include "base/unwind_table.h"

#include "base/search.h"

/* .eh_frame_hdr as every linker writes it; any other encoding is taken for no table. */
struct index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, description;
    } table[];
};

struct description {
    uint32_t length, common;
    int32_t start; /* relative to itself */
    uint32_t size;
};

enum { PCREL_SDATA4 = 0x1b, UDATA4 = 0x03, DATAREL_SDATA4 = 0x3b };

static uintptr_t function_start(const void *table, unsigned entry)
{
    const struct index *index = table;
    return (uintptr_t)index + (uintptr_t)(intptr_t)index->table[entry].start;
}

struct span unwind_table_function_at(const struct module *module, uintptr_t address)
{
    const struct index *index = (const struct index *)module_segment(module, PT_GNU_EH_FRAME).start;
    uintptr_t base = (uintptr_t)index;
    if (!index || index->version != 1 || index->frames_encoding != PCREL_SDATA4 ||
        index->count_encoding != UDATA4 || index->table_encoding != DATAREL_SDATA4)
        return (struct span){ 0, 0 };

    unsigned before = count_up_to(address, index, index->count, function_start);
    if (!before)
        return (struct span){ 0, 0 };
    const struct description *entry =
        (const struct description *)(base +
                                     (uintptr_t)(intptr_t)index->table[before - 1].description);
    uintptr_t start = (uintptr_t)&entry->start + (uintptr_t)(intptr_t)entry->start;
    struct span function = { start, start + entry->size };
    bool agrees = start == function_start(index, before - 1);
    return agrees && span_has(function, address) ? function : (struct span){ 0, 0 };
}
