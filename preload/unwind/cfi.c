#include "unwind/cfi.h"

#include "cpu/cpu.h"

#include <dwarf.h>

enum { MAX_REMEMBERED = 4, PRIMARY_OPCODE = 0xc0 };

struct interpreter {
    const uint8_t *at;
    uintptr_t location, code_alignment, return_column;
    intptr_t data_alignment;
    struct cfi_row row, initial, remembered[MAX_REMEMBERED];
    unsigned depth;
};

static uintptr_t read_unsigned(struct interpreter *cfi)
{
    return read_leb128(&cfi->at, false);
}

static uintptr_t read_fixed(struct interpreter *cfi, unsigned bytes)
{
    uintptr_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value |= (uintptr_t)*cfi->at++ << 8 * i;
    return value;
}

static struct cfi_rule read_offset(struct interpreter *cfi, bool is_signed)
{
    intptr_t factored = (intptr_t)read_leb128(&cfi->at, is_signed);
    return (struct cfi_rule){ CFI_FROM_CFA, factored * cfi->data_alignment };
}

static struct cfi_rule read_expression(struct interpreter *cfi, bool dereferences)
{
    size_t bytes = read_unsigned(cfi);
    const uint8_t *end = cfi->at + bytes;
    struct cfi_rule rule = { CFI_UNDEFINED, 0 };
    if (bytes > 1 && *cfi->at++ == DW_OP_breg0 + CPU_DWARF_FP) {
        rule.offset = (intptr_t)read_leb128(&cfi->at, true);
        if (cfi->at + dereferences == end && (!dereferences || end[-1] == DW_OP_deref))
            rule.base = CFI_FROM_FP;
    }
    cfi->at = end;
    return rule;
}

/* For an instruction that gives the register in this column a rule. */
static void set_register(struct interpreter *cfi, unsigned opcode, uintptr_t column)
{
    struct cfi_rule rule = { opcode == DW_CFA_same_value ? CFI_SAME_VALUE : CFI_UNDEFINED, 0 };
    if (opcode == DW_CFA_offset_extended || opcode == DW_CFA_offset_extended_sf)
        rule = read_offset(cfi, opcode == DW_CFA_offset_extended_sf);
    else if (opcode == DW_CFA_restore_extended)
        rule = column == CPU_DWARF_FP ? cfi->initial.fp : cfi->initial.return_address;
    else if (opcode == DW_CFA_expression)
        rule = read_expression(cfi, false);
    else if (opcode == DW_CFA_register)
        read_unsigned(cfi);

    if (column == CPU_DWARF_FP)
        cfi->row.fp = rule;
    else if (column == cfi->return_column)
        cfi->row.return_address = rule;
}

static void define_cfa(struct interpreter *cfi, unsigned opcode)
{
    struct cfi_row *row = &cfi->row;
    row->cfa_is_saved = opcode == DW_CFA_def_cfa_expression;
    if (row->cfa_is_saved)
        row->cfa = read_expression(cfi, true);
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_register) {
        uintptr_t column = read_unsigned(cfi);
        row->cfa.base = column == CPU_DWARF_SP   ? CFI_FROM_SP
                        : column == CPU_DWARF_FP ? CFI_FROM_FP
                                                 : CFI_UNDEFINED;
    }
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
        row->cfa.offset = (intptr_t)read_unsigned(cfi);
}

/* The three primary opcodes have an operand in their low bits. */
static bool execute(struct interpreter *cfi)
{
    unsigned byte = *cfi->at++, opcode = byte & PRIMARY_OPCODE ? byte & PRIMARY_OPCODE : byte;
    switch (opcode) {
    case DW_CFA_advance_loc:
        cfi->location += (byte - opcode) * cfi->code_alignment;
        return true;
    case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
        cfi->location +=
            read_fixed(cfi, 1U << (opcode - DW_CFA_advance_loc1)) * cfi->code_alignment;
        return true;
    case DW_CFA_offset:
        set_register(cfi, DW_CFA_offset_extended, byte - opcode);
        return true;
    case DW_CFA_restore:
        set_register(cfi, DW_CFA_restore_extended, byte - opcode);
        return true;
    case DW_CFA_offset_extended ... DW_CFA_register:
    case DW_CFA_expression:
    case DW_CFA_offset_extended_sf:
        set_register(cfi, opcode, read_unsigned(cfi));
        return true;
    case DW_CFA_def_cfa ... DW_CFA_def_cfa_expression:
        define_cfa(cfi, opcode);
        return true;
    case DW_CFA_remember_state:
        if (cfi->depth == MAX_REMEMBERED)
            return false;
        cfi->remembered[cfi->depth++] = cfi->row;
        return true;
    case DW_CFA_restore_state:
        if (!cfi->depth)
            return false;
        cfi->row = cfi->remembered[--cfi->depth];
        return true;
    case DW_CFA_GNU_args_size:
        read_unsigned(cfi);
        return true;
    default:
        return opcode == DW_CFA_nop || opcode == DW_CFA_AARCH64_negate_ra_state;
    }
}

/* Skips the augmentation data of a CIE or an FDE, and runs its instructions as far as pc. */
static bool run(struct interpreter *cfi, const uint8_t *entry, uintptr_t pc)
{
    const uint8_t *end = entry + sizeof(uint32_t) + *(const uint32_t *)entry;
    size_t augmentation_bytes = read_unsigned(cfi);
    for (cfi->at += augmentation_bytes; cfi->at < end && cfi->location <= pc;)
        if (!execute(cfi))
            return false;
    return true;
}

bool cfi_row_at(struct eh_frame_entry entry, uintptr_t pc, struct cfi_row *row)
{
    enum { CIE_AUGMENTATION_STRING = 9, FDE_AUGMENTATION_DATA = 16 };
    struct interpreter cfi = { .at = entry.cie + CIE_AUGMENTATION_STRING,
                               .location = entry.function };
    if (*cfi.at != 'z')
        return false;
    while (*cfi.at++)
        continue;
    cfi.code_alignment = read_unsigned(&cfi);
    cfi.data_alignment = (intptr_t)read_leb128(&cfi.at, true);
    cfi.return_column = read_unsigned(&cfi);
    if (!run(&cfi, entry.cie, pc))
        return false;
    cfi.initial = cfi.row;
    cfi.at = entry.fde + FDE_AUGMENTATION_DATA;
    bool is_understood = run(&cfi, entry.fde, pc);
    *row = cfi.row;
    return is_understood;
}
