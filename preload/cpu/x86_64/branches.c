#include "cpu/branches.h"

#include "base/memory.h"

enum { CALL = 0xe8, JUMP = 0xe9, INDIRECT = 0xff, CALL_BY_SLOT = 0x15, JUMP_BY_SLOT = 0x25 };
enum { DIRECT_BYTES = 5, BY_SLOT_BYTES = 6, BND_PREFIX = 0xf2 };

static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };

static bool is_readable(uintptr_t start, size_t bytes)
{
    uintptr_t last = start + bytes - 1;
    return memory_is_readable(start) &&
           (last / SMALL_PAGE == start / SMALL_PAGE || memory_is_readable(last));
}

/* Each of these instructions ends in a distance from its own end. */
static uintptr_t operand_before(const uint8_t *end)
{
    int32_t distance;
    __builtin_memcpy(&distance, end - sizeof distance, sizeof distance);
    return (uintptr_t)end + (uintptr_t)(intptr_t)distance;
}

static uintptr_t slot_before(const uint8_t *end)
{
    uintptr_t slot = operand_before(end);
    return slot % sizeof slot == 0 && memory_is_readable(slot) ? *(const uintptr_t *)slot : 0;
}

/* An indirect call has a ModRM byte, and then up to five more. */
bool branch_returns_to(uintptr_t address)
{
    enum { SHORTEST = 2, LONGEST = 7, MODRM_OPERATION = 0x38, MODRM_CALL = 0x10 };
    const uint8_t *end = (const uint8_t *)address;
    if (!is_readable(address - LONGEST, LONGEST))
        return false;
    for (const uint8_t *start = end - LONGEST; start <= end - SHORTEST; start++)
        if (start[0] == INDIRECT && (start[1] & MODRM_OPERATION) == MODRM_CALL)
            return true;
    return end[-DIRECT_BYTES] == CALL;
}

uintptr_t branch_jump_target(uintptr_t address)
{
    const uint8_t *code = (const uint8_t *)address;
    if (!is_readable(address, sizeof endbr64 + 1 + BY_SLOT_BYTES))
        return 0;
    code += memory_is_equal(code, endbr64, sizeof endbr64) ? sizeof endbr64 : 0;
    code += code[0] == BND_PREFIX;
    if (code[0] == JUMP)
        return operand_before(code + DIRECT_BYTES);
    return code[0] == INDIRECT && code[1] == JUMP_BY_SLOT ? slot_before(code + BY_SLOT_BYTES) : 0;
}

uintptr_t branch_call_target(uintptr_t return_address)
{
    const uint8_t *end = (const uint8_t *)return_address;
    if (!is_readable(return_address - BY_SLOT_BYTES, BY_SLOT_BYTES))
        return 0;
    if (end[-BY_SLOT_BYTES] == INDIRECT && end[1 - BY_SLOT_BYTES] == CALL_BY_SLOT)
        return slot_before(end);
    if (end[-DIRECT_BYTES] != CALL)
        return 0;
    uintptr_t beyond = branch_jump_target(operand_before(end));
    return beyond ? beyond : operand_before(end);
}
