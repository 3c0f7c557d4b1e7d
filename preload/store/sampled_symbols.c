#include "store/sampled_symbols.h"

#include "base/memory.h"
#include "base/search.h"
#include "base/syscall.h"
#include "base/text.h"
#include "loader/elf_file.h"
#include "loader/loaded_symbols.h"
#include "loader/object_table.h"
#include "store/modules_seen.h"
#include "store/store.h"
#include "unwind/eh_frame.h"

#include <fcntl.h>
#include <sys/auxv.h>

enum { LEAST_CPU_NS = 50000000, CPU_NS_A_SYMBOL = 2000, FEW_SYMBOLS = 4096, LAST_SAVING_RANK = 1 };

struct place {
    uint64_t address; /* as the record holds it */
    bool is_named;
};

struct search {
    struct place *places; /* in order, once all are gathered */
    unsigned count, capacity;
    uint64_t entry_point; /* of the program */
    const struct record_module *module;
    unsigned first, end; /* the places in that module */
    uint32_t own_tid;
    bool takes_all;
    bool has_company; /* another thread lives that is of no pool, and might unload a library */
};

typedef void block_fn(const struct record_block *block, struct search *search);

/* Other threads may still be claiming blocks. */
static void each_block(block_fn *visit, struct search *search)
{
    const struct record_header *header = store_header();
    uint64_t used = header->used & ~RECORD_CLOSED;
    for (uint64_t at = header->header_size; at < used;) {
        const struct record_block *block = store_at((uint32_t)at);
        uint32_t size = block->size;
        if (size && size % RECORD_ALIGNMENT == 0 && size <= used - at)
            visit(block, search);
        at += size ? size : RECORD_ALIGNMENT;
    }
}

static void add_place(struct search *search, uint64_t address)
{
    if (address && search->count < search->capacity)
        search->places[search->count++].address = address;
}

static void gather_frames(const struct record_stack_nodes *nodes, struct search *search)
{
    const struct record_stack_node *node = (const void *)nodes->items;
    for (size_t left = (nodes->block.size - sizeof *nodes) / sizeof *node; left--; node++)
        add_place(search, node->address);
}

static void gather(const struct record_block *block, struct search *search)
{
    const struct record_series *series = (const void *)block;
    const struct record_thread *thread = (const void *)block;
    search->has_company |= block->type == BLOCK_THREAD &&
                           !(thread->flags & (THREAD_ENDED | THREAD_IN_POOL)) &&
                           thread->tid != search->own_tid;
    if (block->type == BLOCK_FUNCTION)
        add_place(search, ((const struct record_function *)block)->start);
    if (block->type == BLOCK_STACK_NODES)
        gather_frames((const void *)block, search);
    if (block->type != BLOCK_SAMPLES ||
        (uint64_t)series->count * series->item_size > block->size - sizeof *series)
        return;
    for (size_t i = 0; i < series->count; i++) {
        const struct record_sample *sample =
            (const void *)((const char *)series->items + i * series->item_size);
        add_place(search, sample->pc);
        add_place(search, sample->parallel_body);
    }
}

/* Shell's sort: the C library's may allocate. */
static void sort_places(struct place *places, unsigned count)
{
    for (unsigned gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (unsigned i = gap; i < count; i++) {
            struct place moved = places[i];
            unsigned to = i;
            for (; to >= gap && places[to - gap].address > moved.address; to -= gap)
                places[to] = places[to - gap];
            places[to] = moved;
        }
    }
}

static uintptr_t address_of(const void *places, unsigned index)
{
    return ((const struct place *)places)[index].address;
}

static unsigned first_from(const struct search *search, uint64_t address)
{
    return count_up_to(address - 1, search->places, search->count, address_of);
}

void sampled_symbols_add(const char *name, uint64_t start, uint64_t size)
{
    size_t bytes = text_length(name) + 1;
    struct record_symbol *symbol = store_claim(BLOCK_SYMBOL, sizeof *symbol + bytes);
    if (!symbol)
        return;
    text_append(symbol->name, bytes, name);
    symbol->start = start;
    __atomic_store_n(&symbol->end, start + size, __ATOMIC_RELEASE);
}

/* It records the function if that holds a place. Its start is an address in the file. */
static void take_function(struct search *search, uint64_t start, uint64_t size, const char *name)
{
    start += search->module->load_bias;
    bool is_wanted = search->takes_all;
    unsigned i = search->first + count_up_to(start - 1, search->places + search->first,
                                             search->end - search->first, address_of);
    for (; i < search->end && search->places[i].address - start < size; i++)
        is_wanted = search->places[i].is_named = true;
    if (is_wanted)
        sampled_symbols_add(name, start, size);
}

static void take_symbol(const struct symbol *symbol, void *search)
{
    if (symbol->is_defined && !symbol->is_ifunc && symbol->size)
        take_function(search, symbol->address, symbol->size, symbol->name);
}

/* Takes the functions with no symbol from an image's unwind table. */
static void take_unnamed(struct search *search, const struct module *image)
{
    for (unsigned i = search->first; i < search->end; i++) {
        uint64_t address = search->places[i].address;
        if (search->places[i].is_named || (i && address == search->places[i - 1].address))
            continue;
        struct span code =
            eh_frame_function_at(image, address - search->module->load_bias + image->bias);
        take_function(search, code.start - image->bias, code.end - code.start, "");
    }
}

/* The parts of an unwind table lie in one segment, and so are as far apart in the file as in
 * memory. */
static void search_file(struct search *search, const struct elf_file *file)
{
    struct module image = { .segments = file->segments, .segment_count = file->segment_count };
    elf_file_each_function(file, take_symbol, search);
    search->takes_all = false;
    for (const ElfW(Phdr) *index = file->segments; index < file->segments + file->segment_count;
         index++)
        if (index->p_type == PT_GNU_EH_FRAME && index->p_offset + index->p_memsz <= file->size)
            image.bias = (uintptr_t)file->bytes + index->p_offset - index->p_vaddr;
    if (image.bias)
        take_unnamed(search, &image);
}

/* A library whose file was deleted or replaced may still be loaded, with its exports. */
static void search_memory(struct search *search)
{
    uintptr_t start = modules_seen_address(search->module->start);
    struct dl_find_object found;
    struct module loaded;
    if (search->has_company || module_find_object((const void *)start, &found) ||
        modules_seen_add(start) != search->module->start || !module_containing(start, &loaded) ||
        !memory_is_readable((uintptr_t)found.dlfo_link_map->l_ld))
        return;
    loaded_module_each_export(found.dlfo_link_map, take_symbol, search);
    take_unnamed(search, &loaded);
}

static uint64_t symbol_count(const struct elf_file *file)
{
    uint64_t bytes = 0;
    unsigned count;
    for (const ElfW(Shdr) *section = elf_file_sections(file, &count); count--; section++)
        if (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM)
            bytes += section->sh_size;
    return bytes / sizeof(ElfW(Sym));
}

static bool open_if_it_ran(const char *path, const struct file_identity *identity,
                           struct elf_file *file)
{
    struct stat status = { 0 };
    if (elf_file_open(path, file, NULL))
        return false;
    struct build_id id = elf_file_build_id(file);
    if (identity->build_id.length ? build_id_is(&id, &identity->build_id)
                                  : !sys_call(SYS_newfstatat, AT_FDCWD, path, &status, 0) &&
                                        file->size == identity->size &&
                                        file_modified_ns(&status) == identity->modified_ns)
        return true;
    elf_file_close(file);
    return false;
}

static void search_module(const struct record_block *block, struct search *search)
{
    const struct record_header *header = store_header();
    const struct record_module *module = (const void *)block;
    struct elf_file file;
    if (block->type != BLOCK_MODULE || !module->end)
        return;
    bool is_program = span_has((struct span){ module->start, module->end }, search->entry_point);
    search->first = first_from(search, module->start);
    search->end = first_from(search, module->end);
    if (!is_program && search->first == search->end)
        return;
    search->module = module;
    search->takes_all = false;
    if (!open_if_it_ran(is_program ? modules_program_file() : module->path, &module->identity,
                        &file)) {
        search_memory(search);
        return;
    }
    search->takes_all = is_program && header->rank == 0 && symbol_count(&file) <= FEW_SYMBOLS;
    if (symbol_count(&file) <= header->cpu_ns / CPU_NS_A_SYMBOL)
        search_file(search, &file);
    elf_file_close(&file);
}

void sampled_symbols_record(void)
{
    const struct record_header *header = store_header();
    if (header->cpu_ns < LEAST_CPU_NS || header->rank > LAST_SAVING_RANK || !header->interval_us)
        return;
    /* No block has its places closer together than that of nodes. */
    struct search search = { .capacity =
                                 (header->used & ~RECORD_CLOSED) / sizeof(struct record_stack_node),
                             .own_tid = (uint32_t)sys_call(SYS_gettid),
                             .entry_point = modules_seen_add(getauxval(AT_ENTRY)) };
    search.places = memory_map(search.capacity * sizeof *search.places);
    if (!search.places)
        return;
    each_block(gather, &search);
    sort_places(search.places, search.count);
    each_block(search_module, &search);
    memory_unmap(search.places, search.capacity * sizeof *search.places);
}
