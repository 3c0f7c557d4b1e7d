#include "arch/x86_64/landing.h"

#include "arch/near_memory.h"
#include "base/moved_code.h"

#include <sys/mman.h>

enum { SHORTEST_SITE = 3, ATTEMPTS = 15, OPCODE_BREAKPOINT = 0xcc };

struct landing {
    uint8_t jump_through_target[8];
    uintptr_t target;
    struct origin origin;
};

static bool fill(uintptr_t page, uintptr_t address, uintptr_t target, void *owner)
{
    struct landing *landing = (struct landing *)page;
    *landing = (struct landing){ { 0xff, 0x25, 2 }, target, { .address = address } };
    return !memory_protect(page, SMALL_PAGE, PROT_READ | PROT_EXEC) &&
           moved_code_add(&(struct moved_code){ { page, page + 1 }, &landing->origin, 1, owner });
}

/* Where the jump leads if the bytes that we choose are 0, and the first of the others is `next`. */
static uintptr_t lowest_target(uintptr_t address, unsigned length, uint8_t next)
{
    uint8_t jump[JUMP_BYTES] = { 0 };
    int32_t distance;
    jump[JUMP_BYTES - 1] = ((const uint8_t *)address)[JUMP_BYTES - 1];
    jump[length] = next;
    __builtin_memcpy(&distance, jump + 1, sizeof distance);
    return address + JUMP_BYTES + (uintptr_t)(intptr_t)distance;
}

/* A debugger or a uprobe can put a breakpoint on the first byte of any instruction, at any time. So
 * at most one may begin within the jump, and it must not hold one now. */
static bool can_borrow(const struct instruction *instruction, uintptr_t end)
{
    struct instruction next;
    uintptr_t jump_end = instruction->address + JUMP_BYTES;
    return instruction->next >= jump_end ||
           (instruction_decode(instruction->next, end, &next) && next.next >= jump_end &&
            *(const uint8_t *)next.address != OPCODE_BREAKPOINT);
}

struct patch landing_make(const struct instruction *instruction, uintptr_t end, uintptr_t target,
                          void *owner)
{
    uintptr_t address = instruction->address;
    unsigned room = live_patch_room_at(address), whole = instruction->decoded.length;
    unsigned length = whole < JUMP_BYTES ? whole : room;
    if (length < SHORTEST_SITE || length >= JUMP_BYTES || length > room ||
        !instruction_can_be_replaced(instruction) || !can_borrow(instruction, end))
        return (struct patch){ 0 };

    /* A twin catches the jump while such a breakpoint is set. */
    bool needs_twin = whole < JUMP_BYTES;
    uintptr_t lowest = lowest_target(address, length, ((const uint8_t *)address)[length]);
    uintptr_t to_twin = lowest_target(address, length, OPCODE_BREAKPOINT) - lowest;
    uintptr_t step = (1U << 8 * (length - 1)) / (ATTEMPTS + 1);

    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        uintptr_t page = round_up(lowest + attempt * step, SMALL_PAGE), twin = page + to_twin;
        if (!near_memory_map_at(page, SMALL_PAGE, address))
            continue;
        if (needs_twin && !near_memory_map_at(twin, SMALL_PAGE, address)) {
            memory_unmap((void *)page, SMALL_PAGE);
            continue;
        }
        if (fill(page, address, target, owner) &&
            (!needs_twin || fill(twin, address, target, owner)))
            return live_patch_jump(address, length, page);
        break;
    }
    return (struct patch){ 0 };
}
