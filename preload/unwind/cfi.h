/* Interprets a function's call frame information (CFI), to say where its caller's registers are.
 *
 * It follows the stack pointer, the frame pointer and the return address, which is all that
 * compiled code needs. Of DWARF's expressions it knows two, those of a function that aligns its
 * stack: the frame pointer plus a number, and what is stored there. */
#ifndef TACHO_UNWIND_CFI_H
#define TACHO_UNWIND_CFI_H

#include "unwind/eh_frame.h"

struct cfi_rule {
    enum cfi_base { CFI_SAME_VALUE, CFI_UNDEFINED, CFI_FROM_CFA, CFI_FROM_SP, CFI_FROM_FP } base;
    intptr_t offset;
};

/* The canonical frame address (CFA) is the caller's stack pointer. The other two rules say where a
 * register is saved. */
struct cfi_row {
    struct cfi_rule cfa, fp, return_address;
    bool cfa_is_saved; /* at the address that its rule gives */
};

/* The rules that hold at pc. False if the CFI has an instruction that we do not know. */
bool cfi_row_at(struct eh_frame_entry entry, uintptr_t pc, struct cfi_row *row);

#endif
