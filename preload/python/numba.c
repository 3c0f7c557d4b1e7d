#include "python/numba.h"

#include "base/text.h"
#include "loader/loaded_symbols.h"
#include "loader/module.h"
#include "store/sampled_symbols.h"

#include <stdatomic.h>

enum { MOST_FUNCTIONS = 512, MOST_OBJECTS = 4096, MOST_SECTIONS = 64, MOST_SYMBOLS = 1 << 14 };
enum { NAME_BYTES = 1024 };

struct jit_descriptor {
    uint32_t version, action;
    uintptr_t latest, first;
};

struct jit_entry {
    uintptr_t next, previous, image, bytes;
};

struct object {
    uintptr_t image, bytes;
    unsigned section_count;
    ElfW(Shdr) sections[MOST_SECTIONS];
};

/* Where the descriptor is, or may be: llvmlite's own copy of LLVM exports none. */
static struct span searched;

/* Code that was looked for, whether or not it was found. */
static struct span known[MOST_FUNCTIONS];
static _Atomic unsigned known_count;
static atomic_flag is_busy;

void numba_notice(const struct link_map *module)
{
    struct module library;
    if (!text_begins_with(text_last_part(module->l_name), "libllvmlite") ||
        !module_of_library(module, &library))
        return;
    for (const ElfW(Phdr) *segment = library.segments;
         segment < library.segments + library.segment_count; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            searched = (struct span){ library.bias + segment->p_vaddr,
                                      library.bias + segment->p_vaddr + segment->p_filesz };
    uintptr_t constants_end = module_segment(&library, PT_GNU_RELRO).end;
    searched.start = constants_end > searched.start ? constants_end : searched.start;
    for (const struct link_map *other = module; other; other = other->l_next) {
        struct span exported = loaded_symbol_in(other, "__jit_debug_descriptor");
        if (exported.start && (other == module || loaded_module_needs(module, other)))
            searched = exported;
    }
}

static bool read_object(struct jit_entry entry, struct object *object)
{
    ElfW(Ehdr) file;
    object->image = entry.image;
    object->bytes = entry.bytes;
    if (!memory_copy(&file, entry.image, sizeof file) ||
        !memory_is_equal(file.e_ident, ELFMAG, SELFMAG) || file.e_type != ET_REL)
        return false;
    object->section_count = file.e_shnum < MOST_SECTIONS ? file.e_shnum : MOST_SECTIONS;
    return memory_copy(object->sections, entry.image + file.e_shoff,
                       object->section_count * sizeof *object->sections);
}

/* The newest entry, or 0. A descriptor that was once found is all that is searched later. */
static uintptr_t first_entry(struct object *object)
{
    enum { WORDS = 512, WORD = sizeof(uintptr_t) };
    uintptr_t words[WORDS];
    struct jit_entry entry;
    for (uintptr_t at = round_up(searched.start, WORD); at < searched.end;
         at += sizeof words - sizeof(struct jit_descriptor)) {
        size_t bytes = searched.end - at < sizeof words ? searched.end - at : sizeof words;
        if (!memory_copy(words, at, bytes))
            return 0;
        for (size_t i = 0; i * WORD + sizeof(struct jit_descriptor) <= bytes; i++) {
            struct jit_descriptor descriptor;
            __builtin_memcpy(&descriptor, &words[i], sizeof descriptor);
            if (descriptor.version != 1 || descriptor.action > 2 || !descriptor.latest ||
                !descriptor.first || !memory_copy(&entry, descriptor.first, sizeof entry) ||
                entry.previous || !read_object(entry, object))
                continue;
            searched = (struct span){ at + i * WORD, at + i * WORD + sizeof descriptor };
            return descriptor.first;
        }
    }
    return 0;
}

static void record_symbol(const struct object *object, uint64_t name_offset, struct span code)
{
    char name[NAME_BYTES];
    size_t bytes = name_offset < object->bytes ? object->bytes - name_offset : 0;
    bytes = bytes < sizeof name ? bytes : sizeof name - 1;
    if (!memory_copy(name, object->image + name_offset, bytes))
        return;
    name[bytes] = '\0';
    sampled_symbols_add(name, code.start, code.end - code.start);
}

/* Returns the function that it recorded, or an empty span. */
static struct span search_symbols(const struct object *object, const ElfW(Shdr) * table,
                                  unsigned section, uintptr_t pc)
{
    ElfW(Sym) symbol;
    for (size_t i = 0; i < table->sh_size / sizeof symbol && i < MOST_SYMBOLS; i++) {
        if (!memory_copy(&symbol, object->image + table->sh_offset + i * sizeof symbol,
                         sizeof symbol))
            break;
        uintptr_t start = object->sections[section].sh_addr + symbol.st_value;
        struct span code = { start, start + symbol.st_size };
        if (symbol.st_shndx == section && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
            span_has(code, pc)) {
            record_symbol(object, object->sections[table->sh_link].sh_offset + symbol.st_name,
                          code);
            return code;
        }
    }
    return (struct span){ 0, 0 };
}

static struct span search_object(const struct object *object, uintptr_t pc)
{
    const ElfW(Shdr) *table = NULL;
    unsigned holder = 0;
    for (unsigned i = 0; i < object->section_count; i++) {
        const ElfW(Shdr) *section = &object->sections[i];
        if (section->sh_type == SHT_SYMTAB && section->sh_link < object->section_count)
            table = section;
        if (section->sh_flags & SHF_EXECINSTR && pc - section->sh_addr < section->sh_size)
            holder = i;
    }
    return table && holder ? search_symbols(object, table, holder, pc) : (struct span){ 0, 0 };
}

static __attribute__((noinline)) struct span search(uintptr_t pc)
{
    struct object object;
    struct jit_entry entry = { .next = first_entry(&object) };
    for (unsigned i = 0; i < MOST_OBJECTS && entry.next; i++) {
        if (!memory_copy(&entry, entry.next, sizeof entry))
            break;
        struct span code =
            read_object(entry, &object) ? search_object(&object, pc) : (struct span){ 0, 0 };
        if (code.end)
            return code;
    }
    return (struct span){ pc & -SMALL_PAGE, (pc & -SMALL_PAGE) + SMALL_PAGE };
}

/* A thread that finds another at work leaves it to a later sample. */
void numba_name_code(uintptr_t pc)
{
    unsigned count = known_count;
    if (!searched.end || count == MOST_FUNCTIONS)
        return;
    for (unsigned i = 0; i < count; i++)
        if (span_has(known[i], pc))
            return;
    if (atomic_flag_test_and_set(&is_busy))
        return;
    if (count == known_count) {
        known[count] = search(pc);
        known_count++;
    }
    atomic_flag_clear(&is_busy);
}

void numba_after_fork(void)
{
    known_count = 0;
    atomic_flag_clear(&is_busy);
}
