#include "cpu/branches.h"

#include "base/memory.h"

#include <sys/syscall.h>

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, INDIRECT = 0xff };
enum { CALL_BY_SLOT = 0x15, JUMP_BY_SLOT = 0x25 };
enum { MODRM_OPERATION = 0x38, MODRM_CALL = 0x10, MODRM_JUMP = 0x20 };
enum { SHORT_BYTES = 2, DIRECT_BYTES = 5, BY_SLOT_BYTES = 6, BND_PREFIX = 0xf2 };

static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };

/* Each of these instructions ends in a distance from its own end. `end` is that end in a copy. */
static uintptr_t operand_before(const uint8_t *end, uintptr_t address)
{
    int32_t distance;
    __builtin_memcpy(&distance, end - sizeof distance, sizeof distance);
    return address + (uintptr_t)(intptr_t)distance;
}

static uintptr_t slot_before(const uint8_t *end, uintptr_t address)
{
    uintptr_t target;
    return memory_copy(&target, operand_before(end, address), sizeof target) ? target : 0;
}

static bool is_indirect(const uint8_t *code, unsigned operation)
{
    return code[0] == INDIRECT && (code[1] & MODRM_OPERATION) == operation;
}

/* Its ModRM byte says whether a SIB byte follows, and a displacement of one byte or four. */
static size_t indirect_bytes(const uint8_t *code)
{
    enum { IN_REGISTER = 3, WITH_SIB = 4, NO_BASE = 5 };
    unsigned mode = code[1] >> 6, base = code[1] & 7;
    bool has_sib = mode != IN_REGISTER && base == WITH_SIB;
    bool is_far = mode == 2 || (mode == 0 && (has_sib ? code[2] & 7 : base) == NO_BASE);
    return SHORT_BYTES + has_sib + (is_far ? 4 : mode == 1);
}

bool branch_returns_to(uintptr_t address)
{
    enum { LONGEST = SHORT_BYTES + 5 };
    uint8_t code[LONGEST + 1] = { 0 };
    if (!memory_copy(code, address - LONGEST, LONGEST))
        return false;
    for (size_t i = 0; i + SHORT_BYTES <= LONGEST; i++)
        if (is_indirect(code + i, MODRM_CALL) && i + indirect_bytes(code + i) == LONGEST)
            return true;
    return code[LONGEST - DIRECT_BYTES] == CALL;
}

uintptr_t branch_jump_target(uintptr_t address)
{
    uint8_t code[sizeof endbr64 + 1 + BY_SLOT_BYTES];
    if (!memory_copy(code, address, sizeof code))
        return 0;
    size_t at = memory_is_equal(code, endbr64, sizeof endbr64) ? sizeof endbr64 : 0;
    at += code[at] == BND_PREFIX;
    if (code[at] == JUMP)
        return operand_before(code + at + DIRECT_BYTES, address + at + DIRECT_BYTES);
    return code[at] == INDIRECT && code[at + 1] == JUMP_BY_SLOT
               ? slot_before(code + at + BY_SLOT_BYTES, address + at + BY_SLOT_BYTES)
               : 0;
}

uintptr_t branch_call_target(uintptr_t return_address)
{
    uint8_t code[BY_SLOT_BYTES];
    const uint8_t *end = code + sizeof code;
    if (!memory_copy(code, return_address - sizeof code, sizeof code))
        return 0;
    if (code[0] == INDIRECT && code[1] == CALL_BY_SLOT)
        return slot_before(end, return_address);
    if (end[-DIRECT_BYTES] != CALL)
        return 0;
    uintptr_t target = operand_before(end, return_address), beyond = branch_jump_target(target);
    return beyond ? beyond : target;
}

bool branch_may_pass_on(struct span function, struct span targets)
{
    enum { LONGEST_WRAPPER = 256 };
    uint8_t code[LONGEST_WRAPPER];
    size_t bytes = function.end - function.start;
    if (bytes > sizeof code || !memory_copy(code, function.start, bytes))
        return false;
    for (size_t at = 0; at + SHORT_BYTES <= bytes; at++) {
        uintptr_t address = function.start + at, target = 0;
        if (code[at] == SHORT_JUMP)
            target = address + SHORT_BYTES + (uintptr_t)(intptr_t)(int8_t)code[at + 1];
        if (code[at] == JUMP && at + DIRECT_BYTES <= bytes)
            target = operand_before(code + at + DIRECT_BYTES, address + DIRECT_BYTES);
        if (is_indirect(code + at, MODRM_JUMP) ||
            (target && !span_has(function, target) &&
             (span_has(targets, target) || span_has(targets, branch_jump_target(target)))))
            return true;
    }
    return false;
}

uintptr_t branch_first_way_out(struct span function, struct span targets)
{
    enum { ESCAPE = 0x0f, CONDITIONAL = 0x80, CONDITIONAL_BYTES = 6, SEARCHED_BYTES = 4096 };
    uint8_t code[SEARCHED_BYTES];
    if (function.end - function.start < sizeof code ||
        !memory_copy(code, function.start, sizeof code))
        return 0;
    for (size_t at = 0, end = CONDITIONAL_BYTES; end <= sizeof code; at++, end++) {
        uintptr_t target = operand_before(code + end, function.start + end);
        if (code[at] == ESCAPE && (code[at + 1] & 0xf0) == CONDITIONAL &&
            span_has(targets, target) && !span_has(function, target))
            return target;
    }
    return 0;
}

bool branch_ends_signal(uintptr_t address)
{
    enum { MOVE_BYTES = 7 };
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const uint8_t ending[] = { 0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0, 0x0f, 0x05 };
    uint8_t code[MOVE_BYTES + 1 + sizeof ending];
    return memory_copy(code, address - MOVE_BYTES, sizeof code) &&
           (memory_is_equal(code, ending, sizeof ending) ||
            memory_is_equal(code + MOVE_BYTES, ending, sizeof ending) ||
            memory_is_equal(code + MOVE_BYTES + 1, ending, sizeof ending));
}
