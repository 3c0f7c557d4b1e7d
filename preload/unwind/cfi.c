#include "unwind/cfi.h"

#include "base/memory.h"
#include "cpu/cpu.h"

#include <dwarf.h>

enum { MAX_REMEMBERED = 4, PRIMARY_OPCODE = 0xc0 };

struct interpreter {
    const uint8_t *at;
    uintptr_t pc, location, code_alignment, return_column;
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

static int32_t read_factored(struct interpreter *cfi, bool is_signed)
{
    return (int32_t)((intptr_t)read_leb128(&cfi->at, is_signed) * cfi->data_alignment);
}

/* An entry of a PLT has 16 bytes, and pushes a word before the offset that the expression names. */
static bool read_plt_expression(const struct interpreter *cfi, struct cfi_rule *rule)
{
    enum { ENTRY_BYTES = 16, PUSHED_AT = 6 };
    const uint8_t *at = cfi->at;
    const uint8_t known[] = { DW_OP_breg0 + CPU_DWARF_SP,
                              8,
                              DW_OP_breg0 + CPU_DWARF_PC,
                              0,
                              DW_OP_lit15,
                              DW_OP_and,
                              at[PUSHED_AT],
                              DW_OP_ge,
                              DW_OP_lit3,
                              DW_OP_shl,
                              DW_OP_plus };
    bool has_pushed = cfi->pc % ENTRY_BYTES + DW_OP_lit0 >= at[PUSHED_AT];
    *rule = (struct cfi_rule){ CFI_IN_REGISTER, CPU_DWARF_SP, has_pushed ? 16 : 8 };
    return memory_is_equal(at, known, sizeof known);
}

/* The rule for the expression's value. */
static struct cfi_rule read_expression(struct interpreter *cfi)
{
    enum { PLT_EXPRESSION_BYTES = 11 };
    size_t bytes = read_unsigned(cfi);
    const uint8_t *end = cfi->at + bytes;
    struct cfi_rule rule = { CFI_UNKNOWN, 0, 0 }, found;
    if (bytes == PLT_EXPRESSION_BYTES && read_plt_expression(cfi, &found)) {
        rule = found;
    } else if (bytes > 1 && *cfi->at >= DW_OP_breg0 && *cfi->at <= DW_OP_breg31) {
        rule.column = *cfi->at++ - DW_OP_breg0;
        rule.offset = (int32_t)read_leb128(&cfi->at, true);
        if (cfi->at == end)
            rule.base = CFI_IN_REGISTER;
        else if (cfi->at + 1 == end && *cfi->at == DW_OP_deref)
            rule.base = CFI_AT_REGISTER;
    }
    cfi->at = end;
    return rule;
}

enum kept_register cfi_kept_register(uintptr_t column)
{
    return column == CPU_DWARF_FP ? KEPT_FP : column == CPU_DWARF_BASE ? KEPT_BASE : KEPT_REGISTERS;
}

/* NULL for a register that is not followed. */
static struct cfi_rule *rule_of(const struct interpreter *cfi, struct cfi_row *row,
                                uintptr_t column)
{
    enum kept_register kept = cfi_kept_register(column);
    return kept < KEPT_REGISTERS          ? &row->kept[kept]
           : column == cfi->return_column ? &row->return_address
                                          : NULL;
}

static struct cfi_rule read_rule(struct interpreter *cfi, unsigned opcode, uint16_t column)
{
    struct cfi_rule rule = { CFI_UNKNOWN, 0, 0 };
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return (struct cfi_rule){ CFI_AT_CFA, 0,
                                  read_factored(cfi, opcode == DW_CFA_offset_extended_sf) };
    case DW_CFA_restore_extended:
        return rule_of(cfi, &cfi->initial, column) ? *rule_of(cfi, &cfi->initial, column) : rule;
    case DW_CFA_undefined:
        return (struct cfi_rule){ CFI_UNDEFINED, 0, 0 };
    case DW_CFA_same_value:
        return (struct cfi_rule){ CFI_SAME_VALUE, column, 0 };
    case DW_CFA_register:
        return (struct cfi_rule){ CFI_IN_REGISTER, (uint16_t)read_unsigned(cfi), 0 };
    case DW_CFA_expression:
        rule = read_expression(cfi);
        rule.base = rule.base == CFI_IN_REGISTER ? CFI_AT_REGISTER : CFI_UNKNOWN;
        return rule;
    case DW_CFA_val_expression:
        return read_expression(cfi);
    default: /* an offset of the value itself */
        read_unsigned(cfi);
        return rule;
    }
}

/* For an instruction that gives the register in this column a rule. */
static void set_register(struct interpreter *cfi, unsigned opcode, uintptr_t column)
{
    struct cfi_rule rule = read_rule(cfi, opcode, (uint16_t)column);
    struct cfi_rule *place = rule_of(cfi, &cfi->row, column);
    if (place)
        *place = rule;
}

static void define_cfa(struct interpreter *cfi, unsigned opcode)
{
    struct cfi_rule *cfa = &cfi->row.cfa;
    if (opcode == DW_CFA_def_cfa_expression)
        *cfa = read_expression(cfi);
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
        opcode == DW_CFA_def_cfa_register)
        *cfa = (struct cfi_rule){ CFI_IN_REGISTER, (uint16_t)read_unsigned(cfi), cfa->offset };
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
        cfa->offset = (int32_t)read_unsigned(cfi);
    if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
        cfa->offset = read_factored(cfi, true);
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
    case DW_CFA_val_offset ... DW_CFA_val_expression:
        set_register(cfi, opcode, read_unsigned(cfi));
        return true;
    case DW_CFA_def_cfa ... DW_CFA_def_cfa_expression:
    case DW_CFA_def_cfa_sf ... DW_CFA_def_cfa_offset_sf:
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
static bool run(struct interpreter *cfi, const uint8_t *entry)
{
    const uint8_t *end = entry + sizeof(uint32_t) + *(const uint32_t *)entry;
    size_t augmentation_bytes = read_unsigned(cfi);
    for (cfi->at += augmentation_bytes; cfi->at < end && cfi->location <= cfi->pc;)
        if (!execute(cfi))
            return false;
    return true;
}

bool cfi_row_at(struct eh_frame_entry entry, uintptr_t pc, struct cfi_row *row)
{
    enum { CIE_AUGMENTATION_STRING = 9, FDE_AUGMENTATION_DATA = 16 };
    struct interpreter cfi = { .at = entry.cie + CIE_AUGMENTATION_STRING,
                               .pc = pc,
                               .location = entry.function.start };
    if (*cfi.at != 'z')
        return false;
    while (*cfi.at++)
        if (*cfi.at == 'S')
            return false;
    cfi.code_alignment = read_unsigned(&cfi);
    cfi.data_alignment = (intptr_t)read_leb128(&cfi.at, true);
    cfi.return_column = read_unsigned(&cfi);
    cfi.row.return_address.column = (uint16_t)cfi.return_column;
    if (!run(&cfi, entry.cie))
        return false;
    cfi.initial = cfi.row;
    cfi.at = entry.fde + FDE_AUGMENTATION_DATA;
    bool is_understood = run(&cfi, entry.fde);
    *row = cfi.row;
    return is_understood;
}
