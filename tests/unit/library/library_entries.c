#include "library_entries.h"

#include <Zydis/Zydis.h>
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

struct __attribute__((packed)) unwind_description {
    uint32_t length, common_part, function, function_bytes;
    uint8_t extra_bytes;
    int32_t exception_table; /* relative to itself, or an address in a program that is not PIE */
};

struct table {
    uintptr_t start;
    uintptr_t function_end; /* where a compiler points the cases that cannot occur */
    bool is_absolute;
};

/* The data that the code refers to: a table of a switch ends where the next of these begins. */
struct references {
    struct bitmap all;
    LIST(struct table) tables;
};

static bool note(struct library *library, uintptr_t address, enum way way)
{
    bool is_code = span_has(library->landings.span, address);
    if (is_code) {
        bitmap_set(&library->landings, address);
        if (way == BY_CALL || way == BY_POINTER)
            bitmap_set(&library->callable, address);
        library->landings_by[way]++;
    }
    return is_code;
}

static bool is_fixed_in_place(const struct library *library)
{
    return ((const ElfW(Ehdr) *)library->file.bytes)->e_type == ET_EXEC;
}

static uint64_t read_leb128(const uint8_t **at)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        value |= (uint64_t)(**at & 0x7f) << shift;
        if (!(*(*at)++ & 0x80))
            return value;
    }
}

/* The table of call sites, as GCC and Clang write it: start, length, landing pad and action. */
static void note_landing_pads(struct library *library, uintptr_t function, const uint8_t *at)
{
    enum { OMITTED = 0xff, LEB128 = 1 };
    if (*at++ != OMITTED)
        return;
    if (*at++ != OMITTED)
        read_leb128(&at);
    if (*at++ != LEB128)
        return;
    uint64_t bytes = read_leb128(&at);
    for (const uint8_t *end = at + bytes; at < end; read_leb128(&at)) {
        read_leb128(&at);
        read_leb128(&at);
        uint64_t pad = read_leb128(&at);
        if (pad)
            note(library, function + pad, BY_EXCEPTION);
    }
}

static const struct unwind_index *index_of(const struct library *library)
{
    return (const void *)module_segment(&library->image, PT_GNU_EH_FRAME).start;
}

static const struct unwind_description *description_of(const struct unwind_index *index, uint32_t i)
{
    return (const void *)((const char *)index + index->table[i].description);
}

static struct span code_of(const struct unwind_index *index, uint32_t i)
{
    uintptr_t start = (uintptr_t)index + (uintptr_t)index->table[i].function;
    return (struct span){ start, start + description_of(index, i)->function_bytes };
}

/* Some linkers put constants in the executable segment too. */
static struct span described_code(const struct library *library)
{
    const struct unwind_index *index = index_of(library);
    return (struct span){ code_of(index, 0).start, code_of(index, index->count - 1).end };
}

static void read_unwind_table(struct library *library)
{
    const struct unwind_index *index = index_of(library);
    for (uint32_t i = 0; i < index->count; i++) {
        const struct unwind_description *description = description_of(index, i);
        *list_add(&library->functions) = code_of(index, i);
        if (description->extra_bytes != sizeof(int32_t) || !description->exception_table)
            continue;
        uintptr_t base = is_fixed_in_place(library) ? library->image.bias
                                                    : (uintptr_t)&description->extra_bytes + 1;
        note_landing_pads(library, code_of(index, i).start,
                          (const uint8_t *)base + description->exception_table);
    }
}

static void add_symbol(const struct symbol *symbol, void *context)
{
    struct library *library = context;
    uintptr_t start = library->image.bias + symbol->address;
    if (symbol->is_defined && symbol->size) {
        *list_add(&library->functions) = (struct span){ start, start + symbol->size };
        bitmap_set(&library->callable, start);
    }
}

static void decode_function(struct library *library, struct span function,
                            struct references *references)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    bool jumps_indirectly = false;
    size_t tables_before = references->tables.count;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (uintptr_t at = function.start; ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
             &decoder, NULL, (void *)at, function.end - at, &decoded));) {
        at += decoded.length;
        uintptr_t operand = at + (uintptr_t)decoded.raw.disp.value;
        if (decoded.raw.imm[0].is_relative) {
            note(library, at + decoded.raw.imm[0].value.u,
                 decoded.mnemonic == ZYDIS_MNEMONIC_CALL ? BY_CALL : BY_BRANCH);
        } else if (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
            bitmap_set(&references->all, operand);
            if (decoded.mnemonic == ZYDIS_MNEMONIC_LEA && !note(library, operand, BY_POINTER))
                *list_add(&references->tables) = (struct table){ operand, function.end, false };
        } else if (is_fixed_in_place(library) && decoded.raw.disp.size == 32 &&
                   decoded.raw.sib.scale == 3) {
            operand = library->image.bias + (uintptr_t)decoded.raw.disp.value;
            bitmap_set(&references->all, operand);
            *list_add(&references->tables) = (struct table){ operand, function.end, true };
        }
        jumps_indirectly |= decoded.mnemonic == ZYDIS_MNEMONIC_JMP && !decoded.raw.imm[0].size;
    }
    if (!jumps_indirectly)
        references->tables.count = tables_before;
}

static void read_table(struct library *library, struct table table, const struct bitmap *references)
{
    size_t bytes = table.is_absolute ? sizeof(uint64_t) : sizeof(int32_t);
    for (uintptr_t at = table.start; at % bytes == 0 && span_has(references->span, at) &&
                                     (at == table.start || !bitmap_has(references, at));
         at += bytes) {
        uintptr_t target = table.is_absolute ? library->image.bias + *(const uint64_t *)at
                                             : table.start + (uintptr_t) * (const int32_t *)at;
        if (target != table.function_end && !note(library, target, BY_TABLE))
            return;
    }
}

static void read_code(struct library *library)
{
    struct references references = { 0 };
    bitmap_create(&references.all, module_extent(&library->image));
    list_each (function, library->functions)
        decode_function(library, *function, &references);
    list_each (table, references.tables)
        read_table(library, *table, &references.all);
    bitmap_free(&references.all);
    free(references.tables.at);
}

/* Addresses in data, as for a computed goto. */
static void read_pointers(struct library *library)
{
    const struct module *image = &library->image;
    const ElfW(Dyn) *dynamic = (const ElfW(Dyn) *)module_segment(image, PT_DYNAMIC).start;
    const ElfW(Rela) *table = (const void *)(image->bias + module_dynamic_entry(dynamic, DT_RELA));
    for (size_t i = 0; i < module_dynamic_entry(dynamic, DT_RELASZ) / sizeof *table; i++)
        if (ELF64_R_TYPE(table[i].r_info) == R_X86_64_RELATIVE)
            note(library, image->bias + (uintptr_t)table[i].r_addend, BY_POINTER);
}

/* A program that is not PIE has no relocations for its pointers. Any word may look like one, so
 * they serve only to find the functions that nothing else refers to. */
static void read_fixed_pointers(struct library *library)
{
    const struct module *image = &library->image;
    for (unsigned i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        const uintptr_t *words = (const uintptr_t *)(image->bias + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            for (size_t word = 0; word < segment->p_filesz / sizeof *words; word++)
                if (words[word] % 16 == 0)
                    bitmap_set(&library->callable, image->bias + words[word]);
    }
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct span *)a)->start, ((const struct span *)b)->start);
}

bool library_open(struct library *library, const char *path)
{
    size_t kept = 0;
    *library = (struct library){ 0 };
    if (elf_file_open(path, &library->file, &library->image) ||
        !bitmap_create(&library->landings, described_code(library)) ||
        !bitmap_create(&library->callable, described_code(library)))
        return false;
    read_unwind_table(library);
    elf_file_each_function(&library->file, add_symbol, library);
    list_sort(&library->functions, by_start);
    list_each (function, library->functions)
        if (!kept || by_start(function, &library->functions.at[kept - 1]))
            library->functions.at[kept++] = *function;
    library->functions.count = kept;
    read_code(library);
    read_pointers(library);
    if (is_fixed_in_place(library))
        read_fixed_pointers(library);
    return true;
}

void library_close(struct library *library)
{
    free(library->functions.at);
    bitmap_free(&library->landings);
    bitmap_free(&library->callable);
    elf_image_unmap(&library->image);
    elf_file_close(&library->file);
}
