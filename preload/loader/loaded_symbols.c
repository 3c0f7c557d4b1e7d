#include "loader/loaded_symbols.h"

#include "base/libc_kind.h"
#include "base/text.h"

#include <sys/auxv.h>

enum { OLD_VERSION = 0x8000 };

struct tables {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash, *classic_hash;
    uintptr_t soname; /* its offset among the names, or 0 */
};

/* After the header come a Bloom filter, the buckets, and each hashed symbol's hash, whose lowest
 * bit marks the last of a bucket. */
struct gnu_hash {
    uint32_t bucket_count, first_hashed;
    const uint32_t *buckets, *hashes;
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
        else if (entry->d_tag == DT_SONAME)
            tables.soname = entry->d_un.d_val;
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

static struct gnu_hash gnu_hash_of(const struct tables *tables)
{
    enum { BUCKETS, FIRST_HASHED, FILTER_WORDS, HEADER_WORDS = 4 };
    const uint32_t *header = tables->gnu_hash;
    const uint32_t *buckets = header + HEADER_WORDS + header[FILTER_WORDS] * sizeof(long) / 4;
    return (struct gnu_hash){ header[BUCKETS], header[FIRST_HASHED], buckets,
                              buckets + header[BUCKETS] };
}

static uint32_t search_gnu_hash(const struct tables *tables, const char *name)
{
    struct gnu_hash table = gnu_hash_of(tables);
    uint32_t hash = 5381;

    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    for (uint32_t index = table.bucket_count ? table.buckets[hash % table.bucket_count] : 0; index;
         index++) {
        uint32_t listed = table.hashes[index - table.first_hashed];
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

static uint32_t search(const struct tables *tables, const char *name)
{
    return !tables->symbols || !tables->names ? STN_UNDEF
           : tables->gnu_hash                 ? search_gnu_hash(tables, name)
           : tables->classic_hash             ? search_classic_hash(tables, name)
                                              : STN_UNDEF;
}

struct span loaded_symbol_in(const struct link_map *map, const char *name)
{
    struct tables tables = tables_of(map);
    uint32_t index = search(&tables, name);
    if (!index)
        return (struct span){ 0, 0 };
    const ElfW(Sym) *symbol = &tables.symbols[index];
    uintptr_t address = map->l_addr + symbol->st_value;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((uintptr_t(*)(unsigned long))address)(getauxval(AT_HWCAP));
    return (struct span){ address, address + symbol->st_size };
}

bool loaded_module_exports(const struct link_map *map, const char *const *names)
{
    struct tables tables = tables_of(map);
    while (*names && !search(&tables, *names))
        names++;
    return *names;
}

static bool is_exported_function(const ElfW(Sym) * symbol)
{
    int type = ELF64_ST_TYPE(symbol->st_info);
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           (type == STT_FUNC || type == STT_GNU_IFUNC);
}

/* It stops counting at some number above `most` hashed symbols. */
static uint32_t symbol_count(const struct tables *tables, uint32_t most)
{
    if (!tables->symbols || !tables->names)
        return 0;
    if (!tables->gnu_hash)
        return tables->classic_hash ? tables->classic_hash[1] : 0;
    struct gnu_hash table = gnu_hash_of(tables);
    uint32_t last = 0;
    for (uint32_t i = 0; i < table.bucket_count; i++) {
        last = table.buckets[i] > last ? table.buckets[i] : last;
        if (last && last - table.first_hashed > most)
            return last;
    }
    while (last && !(table.hashes[last - table.first_hashed] & 1))
        last++;
    return last ? last + 1 : table.first_hashed;
}

bool loaded_module_calls(const struct link_map *map, const struct link_map *other)
{
    struct tables own = tables_of(map), others = tables_of(other);
    for (uint32_t i = 1, end = symbol_count(&own, UINT32_MAX); i < end; i++) {
        const ElfW(Sym) *symbol = &own.symbols[i];
        uint32_t found =
            symbol->st_shndx == SHN_UNDEF ? search(&others, own.names + symbol->st_name) : 0;
        if (found && is_exported_function(&others.symbols[found]))
            return true;
    }
    return false;
}

void loaded_module_each_export(const struct link_map *map, symbol_visitor *visit, void *context)
{
    struct tables tables = tables_of(map);
    for (uint32_t i = 0, count = symbol_count(&tables, UINT32_MAX); i < count; i++) {
        const ElfW(Sym) *symbol = &tables.symbols[i];
        if (is_exported_function(symbol))
            visit(&(struct symbol){ tables.names + symbol->st_name, symbol->st_value,
                                    symbol->st_size, true,
                                    ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC },
                  context);
    }
}

bool loaded_module_needs(const struct link_map *map, const struct link_map *other)
{
    struct tables own = tables_of(map), others = tables_of(other);
    const char *file = text_last_part(other->l_name);
    for (const ElfW(Dyn) *entry = map->l_ld; own.names && entry->d_tag != DT_NULL; entry++) {
        const char *name = entry->d_tag == DT_NEEDED ? own.names + entry->d_un.d_val : NULL;
        if (name && (text_is(text_last_part(name), file) ||
                     (others.soname && text_is(name, others.names + others.soname))))
            return true;
    }
    return false;
}

bool loaded_module_mostly_exports(const struct link_map *map, const char *const *prefixes)
{
    struct tables tables = tables_of(map);
    uint32_t end = symbol_count(&tables, FEW_EXPORTS), functions = 0, matches = 0;
    uint32_t first = end && tables.gnu_hash ? gnu_hash_of(&tables).first_hashed : 0;
    if (tables.gnu_hash && end - first > FEW_EXPORTS)
        return false;
    for (uint32_t i = first; i < end && functions <= FEW_EXPORTS; i++) {
        const char *name = tables.names + tables.symbols[i].st_name;
        if (!is_exported_function(&tables.symbols[i]) || text_is(name, "_init") ||
            text_is(name, "_fini"))
            continue;
        functions++;
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            matches += text_begins_with(name, *prefix);
    }
    return matches && 2 * matches >= functions && functions <= FEW_EXPORTS;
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
