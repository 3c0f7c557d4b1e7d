#include "arch/x86_64/active_lanes.h"

#include "arch/x86_64/arithmetic.h"
#include "arch/x86_64/counted_copy.h"

#include <cpuid.h>

/* A signal's frame has the registers in the standard form of XSAVE. The kernel's mark says that it
 * has more than the first 512 bytes, and the header there which parts are not all zero. */
enum { FRAME_MARK_OFFSET = 464, FRAME_MARK = 0x46505853, XSAVE_HEADER_OFFSET = 512 };
enum { XSAVE_LEAF = 0xd, MASK_COMPONENT = 5, TILE_CONFIG_COMPONENT = 17 };

static void read_component(const uint8_t *frame, unsigned component, void *to, size_t bytes)
{
    static _Atomic unsigned offsets[TILE_CONFIG_COMPONENT + 1];
    unsigned a, b, c, d;
    if (!(*(const uint64_t *)(frame + XSAVE_HEADER_OFFSET) >> component & 1))
        return;
    if (!offsets[component]) {
        __cpuid_count(XSAVE_LEAF, component, a, b, c, d);
        offsets[component] = b;
    }
    __builtin_memcpy(to, frame + offsets[component], bytes);
}

struct lane_state lane_state_of(const ucontext_t *context)
{
    const uint8_t *frame = (const uint8_t *)context->uc_mcontext.fpregs;
    struct lane_state state = { 0 };
    if (frame && *(const uint32_t *)(frame + FRAME_MARK_OFFSET) == FRAME_MARK) {
        read_component(frame, MASK_COMPONENT, state.masks, sizeof state.masks);
        read_component(frame, TILE_CONFIG_COMPONENT, &state.tiles, sizeof state.tiles);
    }
    return state;
}

static bool decode_at(const struct block *block, unsigned offset, struct instruction *instruction)
{
    uintptr_t at = counted_copy_instruction_at(block, offset);
    return offset < block->body_size &&
           instruction_decode(at, at + block->body_size - offset, instruction);
}

/* Where a block writes a mask register, as seen from one place in it. */
struct mask_writes {
    unsigned count;
    unsigned holds_from, holds_to; /* offsets of the instructions that read what it holds there */
};

static void find_mask_writes(const struct block *block, unsigned here, struct mask_writes *writes)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct instruction instruction;
    for (unsigned mask = 0; mask < MASK_REGISTERS; mask++)
        writes[mask] = (struct mask_writes){ .holds_to = block->size };
    for (unsigned at = 0; decode_at(block, at, &instruction); at += instruction.decoded.length)
        for (int i = instruction_operands(&instruction, operands); i-- > 0;) {
            unsigned mask = operands[i].reg.value - ZYDIS_REGISTER_K0;
            if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER || mask >= MASK_REGISTERS ||
                !(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
                continue;
            writes[mask].count++;
            if (at < here)
                writes[mask].holds_from = at;
            else if (at < writes[mask].holds_to)
                writes[mask].holds_to = at;
        }
}

/* Each number of the result takes a row of the first operand, at two FLOPs for two bytes. */
static unsigned tile_flops(const struct instruction *instruction, const struct tile_config *tiles)
{
    unsigned result = instruction->decoded.raw.modrm.reg, first = instruction->decoded.raw.modrm.rm;
    return tiles->rows[result] * (tiles->row_bytes[result] / 4U) * tiles->row_bytes[first];
}

static unsigned active_lanes(uint64_t mask, unsigned lanes)
{
    unsigned active = 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        active += mask >> lane & 1;
    return active;
}

struct active_work active_work_of(const struct block *block, uintptr_t address,
                                  const struct lane_state *state, unsigned kinds)
{
    struct active_work active = { .is_known = true };
    struct mask_writes writes[MASK_REGISTERS];
    struct instruction instruction;

    find_mask_writes(block, (unsigned)(address - block->start), writes);
    for (unsigned at = 0; decode_at(block, at, &instruction); at += instruction.decoded.length) {
        struct arithmetic arithmetic = arithmetic_of(&instruction);
        const struct mask_writes *written = &writes[arithmetic.mask];
        unsigned flops = arithmetic.flops;
        if (!(arithmetic.kind & kinds))
            continue;
        /* In a loop that writes a mask once, it is this turn's or a neighbouring turn's. */
        bool sees_mask = (at >= written->holds_from && at <= written->holds_to) ||
                         (block->taken == block && written->count == 1);
        if (arithmetic.is_on_tiles)
            flops = tile_flops(&instruction, &state->tiles);
        else if (arithmetic.mask && sees_mask)
            flops = flops / arithmetic.lanes *
                    active_lanes(state->masks[arithmetic.mask], arithmetic.lanes);
        else
            active.is_known &= !arithmetic.mask;
        arithmetic_add_flops(active.work, &arithmetic, flops);
    }
    return active;
}
