#include "library_entries.h"

#include "read/function_table.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* .eh_frame_hdr, as linkers write it. Offsets count from its start. */
struct unwind_index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, description;
    } table[];
};

struct unwind_description {
    uint32_t length, common_part, function, function_bytes;
};

struct search {
    const struct link_map *map;
    struct library *library;
};

static void add_unwind_entries(struct library *library, const struct unwind_index *index)
{
    for (uint32_t i = 0; i < index->count; i++) {
        uintptr_t start = (uintptr_t)index + (uintptr_t)index->table[i].function;
        const struct unwind_description *description =
            (const void *)((const char *)index + index->table[i].description);
        *list_add(&library->functions) =
            (struct span){ start, start + description->function_bytes };
    }
}

static int read_segments(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct search *search = context;
    (void)size;
    if (strcmp(info->dlpi_name, search->map->l_name) != 0)
        return 0;
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        uintptr_t start = info->dlpi_addr + at->p_vaddr, end = start + at->p_memsz;
        if (at->p_type == PT_LOAD)
            search->library->whole = (struct span){ info->dlpi_addr, end };
        if (at->p_type == PT_LOAD && at->p_flags & PF_X)
            search->library->text = (struct span){ start, end };
        if (at->p_type == PT_GNU_EH_FRAME)
            add_unwind_entries(search->library, (const void *)start);
    }
    return 1;
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct span *)a)->start, ((const struct span *)b)->start);
}

bool library_load(struct library *library, const char *soname)
{
    struct search search = { .library = library };
    struct function_table symbols;
    void *handle = dlopen(soname, RTLD_LAZY);
    size_t kept = 0;

    *library = (struct library){ 0 };
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &search.map))
        return false;
    dl_iterate_phdr(read_segments, &search);
    function_table_load(&symbols, search.map->l_name, library->whole.end - library->whole.start);
    list_each (symbol, symbols.functions) {
        uintptr_t start = library->whole.start + symbol->start;
        *list_add(&library->functions) = (struct span){ start, start + symbol->size };
    }
    function_table_free(&symbols);
    list_sort(&library->functions, by_start);
    list_each (function, library->functions)
        if (!kept || by_start(function, &library->functions.at[kept - 1]))
            library->functions.at[kept++] = *function;
    library->functions.count = kept;
    return true;
}
