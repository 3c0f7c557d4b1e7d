#include "isa/x86_64/caller_use.h"

#include "isa/x86_64/instruction.h"

enum { MAX_SCANNED_BYTES = 4096, WORD = 8 };

/* How far below the return address each of the two registers points, or UNKNOWN. */
struct frame_shape {
    int64_t rsp, rbp;
};

#define UNKNOWN INT64_MIN

static bool loads_return_address(const ZydisDecodedInstruction *decoded, struct frame_shape shape)
{
    if (decoded->mnemonic != ZYDIS_MNEMONIC_MOV || decoded->opcode != OPCODE_LOAD ||
        !decoded->raw.rex.W || decoded->raw.rex.B || decoded->raw.rex.X ||
        decoded->raw.modrm.mod == 3)
        return false;
    if (decoded->raw.modrm.rm == RSP)
        return decoded->raw.sib.base == RSP && decoded->raw.sib.index == RSP &&
               decoded->raw.disp.value == shape.rsp;
    return decoded->raw.modrm.rm == RBP && decoded->raw.modrm.mod &&
           decoded->raw.disp.value == shape.rbp;
}

static void follow_stack(const ZydisDecodedInstruction *decoded, struct frame_shape *shape)
{
    ZydisMnemonic mnemonic = decoded->mnemonic;
    bool on_registers = decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
                        decoded->raw.modrm.mod == 3 && decoded->raw.rex.W && !decoded->raw.rex.B;
    bool on_rsp = on_registers && decoded->raw.modrm.rm == RSP;
    int64_t step = decoded->raw.imm[0].value.s;

    if (shape->rsp == UNKNOWN)
        return;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP)
        shape->rsp += mnemonic == ZYDIS_MNEMONIC_PUSH ? WORD : -WORD;
    else if (on_rsp && decoded->raw.imm[0].size &&
             (mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD))
        shape->rsp += mnemonic == ZYDIS_MNEMONIC_SUB ? step : -step;
    else if (on_rsp || mnemonic == ZYDIS_MNEMONIC_LEAVE ||
             (mnemonic == ZYDIS_MNEMONIC_LEA && decoded->raw.modrm.reg == RSP &&
              !decoded->raw.rex.R))
        shape->rsp = UNKNOWN;
    else if (on_registers && decoded->opcode == OPCODE_STORE && mnemonic == ZYDIS_MNEMONIC_MOV &&
             !decoded->raw.rex.R && decoded->raw.modrm.reg == RSP && decoded->raw.modrm.rm == RBP &&
             shape->rsp == WORD)
        shape->rbp = WORD;
}

/* Whether these bytes could hold such a load through the frame pointer: mov 8(%rbp), REGISTER. */
static bool may_load_through_frame(uintptr_t start, uintptr_t end)
{
    enum { MODRM_WITHOUT_REGISTER = 0xc7, SHORT_OFFSET_FROM_RBP = 0x40 | RBP };
    for (const uint8_t *at = (const uint8_t *)start; (uintptr_t)at + 2 < end; at++)
        if (at[0] == OPCODE_LOAD && (at[1] & MODRM_WITHOUT_REGISTER) == SHORT_OFFSET_FROM_RBP &&
            at[2] == WORD)
            return true;
    return false;
}

bool reads_return_address(struct span text, uintptr_t entry, size_t size)
{
    struct frame_shape shape = { 0, UNKNOWN };
    struct instruction instruction = { .next = entry };
    bool has_searched = false;
    uintptr_t end =
        span_around(text, entry, 0, size && size < MAX_SCANNED_BYTES ? size : MAX_SCANNED_BYTES)
            .end;

    while (instruction_decode(instruction.next, end, &instruction)) {
        if (loads_return_address(zydis_of(&instruction), shape))
            return true;
        follow_stack(zydis_of(&instruction), &shape);
        /* Past the straight line from the entry, only a frame pointer still tells. */
        if (!instruction_falls_through(&instruction))
            shape.rsp = UNKNOWN;
        if (shape.rsp != UNKNOWN || has_searched)
            continue;
        if (shape.rbp == UNKNOWN || !size || !may_load_through_frame(instruction.next, end))
            break;
        has_searched = true;
    }
    return false;
}
