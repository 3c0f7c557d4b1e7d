/* Interprets a function's call frame information (CFI), to say where its caller's registers are.
 *
 * It follows the return address and the registers that compiled code finds its frame by. Of DWARF's
 * expressions it knows three: a register plus a number, and what is stored there, as in a function
 * that aligns its stack; and that of a PLT. */
#ifndef TACHO_UNWIND_CFI_H
#define TACHO_UNWIND_CFI_H

#include "unwind/eh_frame.h"

enum cfi_base {
    CFI_SAME_VALUE,
    CFI_UNDEFINED,
    CFI_UNKNOWN,     /* by a rule that we do not read */
    CFI_AT_CFA,      /* it is stored at the CFA plus the offset */
    CFI_AT_REGISTER, /* it is stored at a register plus the offset */
    CFI_IN_REGISTER, /* it is a register plus the offset */
};

struct cfi_rule {
    uint16_t base, column;
    int32_t offset;
};

/* The registers that a callee must keep, and that a frame may be found by. */
enum kept_register { KEPT_FP, KEPT_BASE, KEPT_REGISTERS };

/* The canonical frame address (CFA) is the caller's stack pointer. */
struct cfi_row {
    struct cfi_rule cfa, return_address, kept[KEPT_REGISTERS];
};

/* KEPT_REGISTERS for any other. */
enum kept_register cfi_kept_register(uintptr_t column);

/* The rules that hold at pc. False if the CFI has an instruction that we do not know, or is that of
 * a signal's frame. */
bool cfi_row_at(struct eh_frame_entry entry, uintptr_t pc, struct cfi_row *row);

#endif
