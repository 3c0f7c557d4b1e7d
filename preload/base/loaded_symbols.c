#include "base/loaded_symbols.h"

#include "base/libc_kind.h"
#include "base/text.h"

#include <sys/auxv.h>

enum { OLD_VERSION = 0x8000 };

struct tables {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash, *classic_hash;
};

static uintptr_t distance(uintptr_t a, uintptr_t b)
{
    return a > b ? a - b : b - a;
}

/* The loader has added the bias to these addresses, unless the dynamic section is read-only. */
static const void *table_at(const struct link_map *map, const ElfW(Dyn) * entry)
{
    uintptr_t given = entry->d_un.d_ptr, biased = given + map->l_addr, near = (uintptr_t)entry;
    return (const void *)(distance(given, near) < distance(biased, near) ? given : biased);
}

static struct tables tables_of(const struct link_map *map)
{
    struct tables tables = { 0 };
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table_at(map, entry);
        else if (entry->d_tag == DT_STRTAB)
            tables.names = table_at(map, entry);
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = table_at(map, entry);
        else if (entry->d_tag == DT_GNU_HASH)
            tables.gnu_hash = table_at(map, entry);
        else if (entry->d_tag == DT_HASH)
            tables.classic_hash = table_at(map, entry);
    }
    return tables;
}

static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           !(tables->versions && tables->versions[index] & OLD_VERSION) &&
           text_is(tables->names + symbol->st_name, name);
}

/* After the header come a Bloom filter, the buckets, and each hashed symbol's hash, whose lowest
 * bit marks the last of a bucket. */
static uint32_t search_gnu_hash(const struct tables *tables, const char *name)
{
    enum { BUCKETS, FIRST_HASHED, FILTER_WORDS, HEADER_WORDS = 4 };
    const uint32_t *header = tables->gnu_hash;
    const uint32_t *buckets = header + HEADER_WORDS + header[FILTER_WORDS] * sizeof(long) / 4;
    const uint32_t *hashes = buckets + header[BUCKETS];
    uint32_t hash = 5381;

    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    for (uint32_t index = header[BUCKETS] ? buckets[hash % header[BUCKETS]] : 0; index; index++) {
        uint32_t listed = hashes[index - header[FIRST_HASHED]];
        if ((listed | 1) == (hash | 1) && defines(tables, index, name))
            return index;
        if (listed & 1)
            break;
    }
    return STN_UNDEF;
}

static uint32_t search_classic_hash(const struct tables *tables, const char *name)
{
    const uint32_t count = tables->classic_hash[0], *buckets = tables->classic_hash + 2;
    const uint32_t *chains = buckets + count;
    uint32_t hash = 0;

    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (uint8_t)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = count ? buckets[hash % count] : STN_UNDEF;
    while (index && !defines(tables, index, name))
        index = chains[index];
    return index;
}

struct span loaded_symbol_in(const struct link_map *map, const char *name)
{
    struct tables tables = tables_of(map);
    uint32_t index = !tables.symbols || !tables.names ? STN_UNDEF
                     : tables.gnu_hash                ? search_gnu_hash(&tables, name)
                     : tables.classic_hash            ? search_classic_hash(&tables, name)
                                                      : STN_UNDEF;
    if (!index)
        return (struct span){ 0, 0 };
    const ElfW(Sym) *symbol = &tables.symbols[index];
    uintptr_t address = map->l_addr + symbol->st_value;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((uintptr_t(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return (struct span){ address, address + symbol->st_size };
}

const struct link_map *loaded_symbol_owner(const char *name)
{
    const struct link_map *map = loader_state()->r_map;
    while (map && !loaded_symbol_in(map, name).start)
        map = map->l_next;
    return map;
}

static void *first_from(const struct link_map *map, const char *name)
{
    uintptr_t address = 0;
    for (; map && !address; map = map->l_next)
        address = loaded_symbol_in(map, name).start;
    return (void *)address;
}

void *loaded_symbol(const char *name)
{
    return first_from(loader_state()->r_map, name);
}

void *loaded_symbol_after_us(const char *name)
{
    const struct link_map *own = loader_state()->r_map;
    while (own && own->l_ld != _DYNAMIC)
        own = own->l_next;
    return own ? first_from(own->l_next, name) : NULL;
}
