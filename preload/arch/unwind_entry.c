#include "arch/unwind_entry.h"

#include "arch/cpu.h"
#include "base/moved_code.h"

#include <stdatomic.h>

enum { PART_ENTRIES = 256, PARTS = 1024, BUCKETS = 512 };

/* The numbers that DWARF and the Linux Standard Base give these. */
enum { ENCODING_ADDRESS = 0x00, ENCODING_OMITTED = 0xff, ENCODING_RELATIVE_32 = 0x1b };
enum {
    CFA_DEFINE = 0x0c,
    CFA_OFFSET = 0x80,
    CFA_VALUE_OFFSET = 0x14,
    CFA_VALUE_EXPRESSION = 0x16,
    OP_CONSTANT = 0x0e
};
enum { MINUS_8 = 0x78, MORE_BYTES = 0x80 };

/* .eh_frame_hdr with no search table, then .eh_frame with one function. */
struct __attribute__((packed, aligned(8))) tables {
    struct __attribute__((packed)) {
        uint8_t version, frames_encoding, count_encoding, table_encoding;
        int32_t frames;
    } header;
    struct __attribute__((packed)) {
        uint32_t length, id;
        uint8_t fields[16];
    } common;
    struct __attribute__((packed)) {
        uint32_t length, back_to_common;
        uint64_t start, size;
        uint8_t extra_bytes, stack_rules[7], return_rule[4];
        uint64_t return_address;
        uint8_t no_operations[4];
    } function;
    uint32_t terminator;
};

struct described {
    struct unwind_entry entry;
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
        .header = { 1, ENCODING_RELATIVE_32, ENCODING_OMITTED, ENCODING_OMITTED, LENGTH_BYTES },
        .common = { sizeof t->common - LENGTH_BYTES,
                    0,
                    { 1, 'z', 'R', 'S', 0, 1, MINUS_8, CPU_DWARF_PC, 1, ENCODING_ADDRESS } },
        .function = { .length = sizeof t->function - LENGTH_BYTES,
                      .back_to_common = sizeof t->common + LENGTH_BYTES,
                      .start = address,
                      .size = 1,
                      .stack_rules = { CFA_DEFINE, CPU_DWARF_SP, (uint8_t)(cfa | MORE_BYTES),
                                       (uint8_t)(cfa >> 7), CFA_VALUE_OFFSET, CPU_DWARF_SP, 1 },
                      .return_rule = { CFA_VALUE_EXPRESSION, CPU_DWARF_PC, 9, OP_CONSTANT },
                      .return_address = place.address },
    };
}

/* An unwinder pops a shadow stack once for each frame, so there the moved code must not add one. It
 * is described as the function's own frame instead. */
static void replace_function(struct tables *tables, unsigned frame_words)
{
    const uint8_t fields[sizeof tables->common.fields] = {
        1, 'z', 'R', 0, 1, MINUS_8, CPU_DWARF_PC, 1, ENCODING_ADDRESS
    };
    unsigned cfa = frame_words * 8;
    const uint8_t rules[sizeof tables->function.stack_rules] = { CFA_DEFINE,
                                                                 CPU_DWARF_SP,
                                                                 (uint8_t)(cfa | MORE_BYTES),
                                                                 (uint8_t)(cfa >> 7),
                                                                 CFA_OFFSET | CPU_DWARF_PC,
                                                                 1 };
    __builtin_memcpy(tables->common.fields, fields, sizeof fields);
    __builtin_memcpy(tables->function.stack_rules, rules, sizeof rules);
    __builtin_memset(tables->function.return_rule, 0, sizeof tables->function.return_rule);
    tables->function.return_address = 0;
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

const struct unwind_entry *unwind_entry_for(uintptr_t address)
{
    struct code_place place;
    if (!moved_code_find(address, &place))
        return NULL;
    struct tables tables = tables_for(address, place);
    if (place.frame_words)
        replace_function(&tables, place.frame_words);
    struct described *_Atomic *bucket = &buckets[address % BUCKETS], *known;

    /* An unloaded library's thunks may have lain at this address. */
    for (known = *bucket; known; known = known->older)
        if (memory_is_equal(&known->tables.function, &tables.function, sizeof tables.function))
            return &known->entry;
    known = allocate();
    if (!known)
        return NULL;
    known->tables = tables;
    known->entry = (struct unwind_entry){
        { { .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = address, .p_memsz = 1 },
          { .p_type = PT_GNU_EH_FRAME,
            .p_vaddr = (uintptr_t)&known->tables,
            .p_memsz = sizeof known->tables } },
        &known->tables,
    };
    while (!atomic_compare_exchange_weak(bucket, &known->older, known))
        continue;
    return &known->entry;
}
