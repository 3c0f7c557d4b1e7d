#include "unwind/moved_frames.h"

#include "cpu/cpu.h"
#include "loader/module.h"
#include "unwind/moved_code.h"

#include <dwarf.h>
#include <stdatomic.h>

enum { PART_ENTRIES = 256, PARTS = 1024, BUCKETS = 512 };

/* In LEB128. */
enum { MINUS_8 = 0x78, MORE_BYTES = 0x80 };

/* .eh_frame_hdr with no search table, then .eh_frame with one CIE and one FDE. */
struct __attribute__((packed, aligned(8))) tables {
    struct __attribute__((packed)) {
        uint8_t version, frames_encoding, count_encoding, table_encoding;
        int32_t frames;
    } header;
    struct __attribute__((packed)) {
        uint32_t length, id;
        uint8_t fields[16];
    } cie;
    struct __attribute__((packed)) {
        uint32_t length, cie_pointer;
        uint64_t start, size;
        uint8_t augmentation_bytes, stack_rules[7], return_rule[4];
        uint64_t return_address;
        uint8_t no_operations[4];
    } fde;
    uint32_t terminator;
};

/* A module of one instruction, as the dynamic loader would describe it. It never changes or goes,
 * since an unwinder may be preempted for any time, or cache it. */
struct described {
    ElfW(Phdr) segments[2];
    struct tables tables;
    struct described *older; /* in its bucket */
};

/* The first part needs no system call, which a sandbox might forbid. */
static struct described first_part[PART_ENTRIES];
static struct described *_Atomic later_parts[PARTS], *_Atomic buckets[BUCKETS];

/* The letter S marks a signal frame, whose "return address" is the exact instruction, and not the
 * one after a call. libgcc tells frames apart by their CFA, so that is given as 8 bytes above the
 * original's stack pointer, which gets a rule of its own. */
static struct tables tables_for(uintptr_t address, struct code_place place)
{
    enum { LENGTH_BYTES = sizeof(uint32_t) };
    const struct tables *t = NULL;
    unsigned cfa = place.stack_bytes + 8;
    return (struct tables){
        .header = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_omit, DW_EH_PE_omit,
                    LENGTH_BYTES },
        .cie = { sizeof t->cie - LENGTH_BYTES,
                 0,
                 { 1, 'z', 'R', 'S', 0, 1, MINUS_8, CPU_DWARF_PC, 1, DW_EH_PE_absptr } },
        .fde = { .length = sizeof t->fde - LENGTH_BYTES,
                 .cie_pointer = sizeof t->cie + LENGTH_BYTES,
                 .start = address,
                 .size = 1,
                 .stack_rules = { DW_CFA_def_cfa, CPU_DWARF_SP, (uint8_t)(cfa | MORE_BYTES),
                                  (uint8_t)(cfa >> 7), DW_CFA_val_offset, CPU_DWARF_SP, 1 },
                 .return_rule = { DW_CFA_val_expression, CPU_DWARF_PC, 9, DW_OP_const8u },
                 .return_address = place.address },
    };
}

/* An unwinder pops a shadow stack once for each frame, so there the moved code must not add one. It
 * is described as the function's own frame instead. */
static void describe_as_own_frame(struct tables *tables, unsigned frame_words)
{
    const uint8_t fields[sizeof tables->cie.fields] = {
        1, 'z', 'R', 0, 1, MINUS_8, CPU_DWARF_PC, 1, DW_EH_PE_absptr
    };
    unsigned cfa = frame_words * 8;
    const uint8_t rules[sizeof tables->fde.stack_rules] = { DW_CFA_def_cfa,
                                                            CPU_DWARF_SP,
                                                            (uint8_t)(cfa | MORE_BYTES),
                                                            (uint8_t)(cfa >> 7),
                                                            DW_CFA_offset | CPU_DWARF_PC,
                                                            1 };
    __builtin_memcpy(tables->cie.fields, fields, sizeof fields);
    __builtin_memcpy(tables->fde.stack_rules, rules, sizeof rules);
    __builtin_memset(tables->fde.return_rule, 0, sizeof tables->fde.return_rule);
    tables->fde.return_address = 0;
}

static struct described *allocate(void)
{
    static _Atomic uint64_t made;
    uint64_t index = made++, part = index / PART_ENTRIES;
    if (!part)
        return &first_part[index];
    if (part >= PARTS)
        return NULL;
    struct described *none = NULL,
                     *added = later_parts[part] ? NULL : memory_map(sizeof first_part);
    if (added && !atomic_compare_exchange_strong(&later_parts[part], &none, added))
        memory_unmap(added, sizeof first_part);
    return later_parts[part] ? &later_parts[part][index % PART_ENTRIES] : NULL;
}

/* NULL unless the address is in moved code. */
static struct described *describe(uintptr_t address)
{
    struct code_place place;
    if (!moved_code_find(address, &place))
        return NULL;
    struct tables tables = tables_for(address, place);
    if (place.frame_words)
        describe_as_own_frame(&tables, place.frame_words);
    struct described *_Atomic *bucket = &buckets[address % BUCKETS], *known;

    /* An unloaded library's thunks may have lain at this address. */
    for (known = *bucket; known; known = known->older)
        if (memory_is_equal(&known->tables.fde, &tables.fde, sizeof tables.fde))
            return known;
    known = allocate();
    if (!known)
        return NULL;
    known->tables = tables;
    known->segments[0] =
        (ElfW(Phdr)){ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = address, .p_memsz = 1 };
    known->segments[1] = (ElfW(Phdr)){ .p_type = PT_GNU_EH_FRAME,
                                       .p_vaddr = (uintptr_t)&known->tables,
                                       .p_memsz = sizeof known->tables };
    while (!atomic_compare_exchange_weak(bucket, &known->older, known))
        continue;
    return known;
}

/* Unwinders read only the tables. Whoever else asks learns whose code it is. */
bool moved_frames_find_object(void *address, struct dl_find_object *found)
{
    struct described *described = describe((uintptr_t)address);
    struct code_place place;
    if (!described || !moved_code_find((uintptr_t)address, &place) ||
        module_find_object((const void *)place.address, found))
        return false;
    found->dlfo_map_start = address;
    found->dlfo_map_end = (char *)address + 1;
    found->dlfo_eh_frame = &described->tables;
    return true;
}

/* An unwinder passes its visitor the address that it seeks: in the first word for libgcc and
 * libunwind, and in the third for LLVM's. Nobody else has an address in our code, so nobody else is
 * shown a module that the loader does not have. */
static const struct described *describe_sought(const void *data)
{
    enum { SEARCHED_WORDS = 3 };
    const struct described *sought = NULL;
    const uintptr_t *words = data;
    for (int i = 0; !sought && i < SEARCHED_WORDS; i++) {
        if ((uintptr_t)data % sizeof *words || !memory_is_readable((uintptr_t)(words + i)))
            return NULL;
        sought = describe(words[i]);
    }
    return sought;
}

int moved_frames_visit(module_visitor *visit, void *data)
{
    const struct described *sought = data && moved_code_exists() ? describe_sought(data) : NULL;
    if (!sought)
        return 0;
    struct dl_phdr_info module = { .dlpi_name = "",
                                   .dlpi_phdr = sought->segments,
                                   .dlpi_phnum = 2 };
    /* Without the loader's counts of loads and unloads, an unwinder does not cache the answer. */
    return visit(&module, offsetof(struct dl_phdr_info, dlpi_adds), data);
}
