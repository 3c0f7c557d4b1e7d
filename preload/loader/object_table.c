#include "loader/object_table.h"

#include "base/libc_kind.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <sys/auxv.h>

enum { MAX_OBJECTS = 4096, MOST_PAGES_SEARCHED = 1 << 18 };

/* An entry is in use while it has a map, and can be found while its end is not 0. That is written
 * last, and read again last. */
struct entry {
    _Atomic uintptr_t start, end;
    const struct link_map *map;
    const void *name, *dynamic, *eh_frame;
    uintptr_t base; /* the start that is reported: for a library, its ELF header */
    bool is_present;
};

static struct entry *entries;
static _Atomic unsigned used;
static unsigned permanent; /* the first entries, of modules that cannot be unloaded */

static struct span span_of(const struct link_map *map, const ElfW(Phdr) * segment)
{
    uintptr_t start = map->l_addr + segment->p_vaddr;
    return (struct span){ start, start + segment->p_memsz };
}

/* False if the segments are another module's. */
static bool describe_segments(const struct link_map *map, const ElfW(Phdr) * segments,
                              unsigned count, struct dl_find_object *found)
{
    bool is_its_own = false;
    found->dlfo_flags = 0;
    found->dlfo_link_map = (struct link_map *)map;
    found->dlfo_map_end = found->dlfo_eh_frame = NULL;
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        struct span part = span_of(map, segment);
        if (segment->p_type == PT_LOAD)
            found->dlfo_map_end = (void *)part.end;
        else if (segment->p_type == PT_GNU_EH_FRAME)
            found->dlfo_eh_frame = (void *)part.start;
        else if (segment->p_type == PT_DYNAMIC)
            is_its_own = part.start == (uintptr_t)map->l_ld;
    }
    return is_its_own;
}

static bool describe_at(uintptr_t page, const struct link_map *map, struct dl_find_object *found)
{
    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)page;
    found->dlfo_map_start = (void *)page;
    return memory_holds_elf_header(page) &&
           describe_segments(map, (const ElfW(Phdr) *)(page + file->e_phoff), file->e_phnum, found);
}

/* The header is at the bias, unless the library was linked for an address of its own. */
bool object_describe(const struct link_map *library, struct dl_find_object *found)
{
    uintptr_t page = (uintptr_t)library->l_ld & -SMALL_PAGE;
    if (describe_at(library->l_addr, library, found))
        return true;
    for (int i = 0; page && i < MOST_PAGES_SEARCHED; i++, page -= SMALL_PAGE)
        if (describe_at(page, library, found))
            return true;
    return false;
}

static void add(const struct link_map *map, struct span span, uintptr_t base, const void *eh_frame)
{
    unsigned index = permanent;
    while (index < used && entries[index].map)
        index++;
    if (index == MAX_OBJECTS)
        return;
    struct entry *entry = &entries[index];
    entry->map = map;
    entry->name = map->l_name;
    entry->dynamic = map->l_ld;
    entry->eh_frame = eh_frame;
    entry->base = base;
    entry->start = span.start;
    entry->end = span.end;
    used += index == used;
}

/* One that cannot be described gets an empty entry, so that it is not searched again. */
static void add_library(const struct link_map *map)
{
    struct dl_find_object found;
    if (object_describe(map, &found))
        add(map, (struct span){ (uintptr_t)found.dlfo_map_start, (uintptr_t)found.dlfo_map_end },
            (uintptr_t)found.dlfo_map_start, found.dlfo_eh_frame);
    else
        add(map, (struct span){ 0, 0 }, 0, NULL);
}

/* The kernel maps the program and the loader, and leaves the gaps between their segments free for
 * other mappings. So each segment has an entry. The header is 0 for the program. */
static void add_segments(const struct link_map *map, uintptr_t header, uintptr_t table,
                         unsigned count)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)table;
    struct dl_find_object found;
    describe_segments(map, segments, count, &found);
    for (unsigned i = 0; i < count; i++) {
        struct span part = span_of(map, &segments[i]);
        if (segments[i].p_type == PT_LOAD)
            add(map, part, header ? header : part.start, found.dlfo_eh_frame);
    }
}

static void add_first_module(const struct link_map *map)
{
    struct dl_find_object found;
    if (!map->l_prev) {
        add_segments(map, 0, getauxval(AT_PHDR), (unsigned)getauxval(AT_PHNUM));
    } else if (map->l_addr == loader_state()->r_ldbase && object_describe(map, &found)) {
        const ElfW(Ehdr) *file = found.dlfo_map_start;
        add_segments(map, (uintptr_t)file, (uintptr_t)file + file->e_phoff, file->e_phnum);
    } else {
        add_library(map);
    }
}

void object_table_start(void)
{
    if (libc_is_musl())
        return;
    entries = memory_map(MAX_OBJECTS * sizeof *entries);
    for (const struct link_map *map = loader_state()->r_map; entries && map; map = map->l_next) {
        add_first_module(map);
        permanent = used;
    }
}

/* The entries are mostly in the loader's order, so each search goes on from the last. */
static struct entry *entry_of(const struct link_map *map)
{
    static unsigned at;
    for (unsigned count = used, tried = 0; tried < count; tried++) {
        struct entry *entry = &entries[++at < count ? at : (at = 0)];
        if (entry->map == map && entry->name == map->l_name && entry->dynamic == map->l_ld)
            return entry;
    }
    return NULL;
}

static bool holds(const struct entry *entry, uintptr_t address)
{
    return span_has((struct span){ entry->start, entry->end }, address);
}

bool object_table_update(uintptr_t address)
{
    if (!entries)
        return false;
    for (unsigned i = 0; i < permanent; i++)
        if (holds(&entries[i], address))
            return false;

    for (const struct link_map *map = loader_state()->r_map; map; map = map->l_next) {
        struct entry *entry = entry_of(map);
        if (entry)
            entry->is_present = true;
    }
    /* An entry that holds the new library's address may be a look-alike's. */
    for (struct entry *entry = entries + permanent; entry < entries + used; entry++) {
        if (!entry->is_present || holds(entry, address)) {
            entry->end = 0;
            entry->map = NULL;
        }
        entry->is_present = false;
    }
    for (const struct link_map *map = loader_state()->r_map; map; map = map->l_next)
        if (!entry_of(map))
            add_library(map);
    return true;
}

/* The loader frees a library's link map with it, so the kernel reads that for us. */
static bool is_still_loaded(uintptr_t start, const struct entry *entry)
{
    return memory_holds((uintptr_t)&entry->map->l_name, (uint32_t)(uintptr_t)entry->name) &&
           memory_holds((uintptr_t)&entry->map->l_ld, (uint32_t)(uintptr_t)entry->dynamic) &&
           memory_holds_elf_header(start);
}

static int find_in_loaders_list(uintptr_t address, struct dl_find_object *found)
{
    for (const struct link_map *map = loader_state()->r_map; map; map = map->l_next)
        if (object_describe(map, found) && (uintptr_t)found->dlfo_map_start <= address &&
            address < (uintptr_t)found->dlfo_map_end)
            return 0;
    return -1;
}

int object_table_find(void *address, struct dl_find_object *found)
{
    if (libc_is_musl())
        return find_in_loaders_list((uintptr_t)address, found);
    for (unsigned i = 0, count = used; i < count; i++) {
        const struct entry *entry = &entries[i];
        uintptr_t end = entry->end, start = entry->start;
        if (!span_has((struct span){ start, end }, (uintptr_t)address))
            continue;
        found->dlfo_flags = 0;
        found->dlfo_map_start = (void *)entry->base;
        found->dlfo_map_end = (void *)end;
        found->dlfo_link_map = (struct link_map *)entry->map;
        found->dlfo_eh_frame = (void *)entry->eh_frame;
        atomic_thread_fence(memory_order_acquire);
        if (i < permanent || (is_still_loaded(start, entry) && end == entry->end))
            return 0;
    }
    return -1;
}
