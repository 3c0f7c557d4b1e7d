/* Two ways to patch an instruction that has no room for a whole jump.
 *
 * Instruction punning: 3 or 4 bytes take the start of a jump. The bytes after them stay as they are
 * and complete it, which limits where it can lead. There we map a trampoline to the copy.
 *
 * A springboard: 2 bytes take a short jump to the padding after a function, which holds the long
 * one. It serves where there can be no trampoline, as in a program that is not
 * position-independent. Only the program's own code gets one, since that is never unloaded. */
#include "isa/near_memory.h"
#include "isa/x86_64/live_patch.h"
#include "unwind/eh_frame.h"
#include "unwind/moved_code.h"

#include <sys/mman.h>

enum { SHORTEST_PUN = 3, ATTEMPTS = 15, OPCODE_BREAKPOINT = 0xcc };
enum { MAX_SPRINGBOARDS = 512, FUNCTION_ALIGNMENT = 16, BYTES_TO_FALL_INTO_STEP = 256 };

struct trampoline {
    uint8_t jump_through_target[8];
    uintptr_t target;
    struct origin origin;
};

static bool fill(uintptr_t page, uintptr_t address, uintptr_t target, void *owner)
{
    struct trampoline *trampoline = (struct trampoline *)page;
    *trampoline = (struct trampoline){ { 0xff, 0x25, 2 }, target, { .address = address } };
    return !memory_protect(page, SMALL_PAGE, PROT_READ | PROT_EXEC) &&
           moved_code_add(
               &(struct moved_code){ { page, page + 1 }, &trampoline->origin, 1, owner });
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

/* The bytes that the jump borrows lie before `end`, where nothing else will be patched. */
static struct patch punned_jump(const struct instruction *instruction, uintptr_t end,
                                uintptr_t target, void *owner)
{
    uintptr_t address = instruction->address;
    unsigned length = live_patch_room_in(instruction), whole = zydis_of(instruction)->length;
    if (length < SHORTEST_PUN || length >= JUMP_BYTES || (whole < JUMP_BYTES && length < whole) ||
        address + JUMP_BYTES > end || !can_borrow(instruction, end))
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

/* Hand-written functions may run on through their padding into the next. */
static bool runs_on(struct span function)
{
    struct span tail = span_around(function, function.end, BYTES_TO_FALL_INTO_STEP, 0);
    struct instruction last = { .next = tail.start };
    while (last.next < tail.end)
        if (!instruction_decode(last.next, tail.end, &last))
            return true;
    return instruction_falls_through(&last);
}

static bool has_room_after(const struct module *module, struct span function)
{
    uintptr_t end = round_up(function.end, FUNCTION_ALIGNMENT);
    struct instruction padding = { .next = function.end };
    while (padding.next < function.end + JUMP_BYTES)
        if (eh_frame_function_at(module, padding.next).end ||
            !instruction_decode(padding.next, end, &padding) || !instruction_is_padding(&padding))
            return false;
    return !runs_on(function);
}

/* The end of a function within a short jump's reach that has room after it, or 0. */
static uintptr_t find_room(const struct module *module, uintptr_t address, struct span pages)
{
    struct span reach = span_around(pages, address + SHORT_JUMP_BYTES, -INT8_MIN, INT8_MAX);
    for (uintptr_t at = reach.start; at < reach.end;) {
        struct span function = eh_frame_function_at(module, at);
        if (span_has(reach, function.end) && function.start >= pages.start &&
            has_room_after(module, function))
            return function.end;
        at = function.end ? function.end : at + 1;
    }
    return 0;
}

static struct patch jump_by_springboard(const struct instruction *instruction,
                                        const struct mapping *mapping, uintptr_t target,
                                        void *owner)
{
    static struct origin *origins;
    static unsigned origin_count;
    struct module module;
    uintptr_t address = instruction->address;
    if (live_patch_room_in(instruction) < SHORT_JUMP_BYTES || origin_count == MAX_SPRINGBOARDS ||
        !module_containing(address, &module) || !module.is_program)
        return (struct patch){ 0 };
    uintptr_t room = find_room(&module, address, mapping->pages);
    if (room && !origins)
        origins = memory_map(MAX_SPRINGBOARDS * sizeof *origins);
    if (!room || !origins)
        return (struct patch){ 0 };

    struct patch jump = patch_jump(room, target);
    struct origin *origin = &origins[origin_count++];
    *origin = (struct origin){ .address = address };
    bool is_made = patch_open((struct span){ room, room + JUMP_BYTES }, mapping) &&
                   patch_write(&jump) &&
                   moved_code_add(&(struct moved_code){ { room, room + 1 }, origin, 1, owner });
    patch_close();
    return is_made ? live_patch_short_jump(address, room) : (struct patch){ 0 };
}

struct patch patch_short_instruction(const struct cramped_block *block,
                                     const struct mapping *mapping)
{
    struct patch patch = { 0 };
    struct instruction instruction;
    for (int by_springboard = 0; by_springboard <= 1; by_springboard++)
        for (uintptr_t at = block->code.start;
             !patch.length && at <= block->last_site &&
             instruction_decode(at, block->code.end, &instruction);
             at = instruction.next) {
            uintptr_t target = block->copy + at - block->code.start;
            patch = by_springboard
                        ? jump_by_springboard(&instruction, mapping, target, block->owner)
                        : punned_jump(&instruction, block->code.end, target, block->owner);
        }
    return patch;
}

/* A springboard's own jump stays, since a thread may be about to take it. */
void patch_forget(const struct patch *patch)
{
    uintptr_t room = patch->address + SHORT_JUMP_BYTES + (uintptr_t)(int8_t)patch->bytes[1];
    if (patch->length && patch->bytes[0] == OPCODE_SHORT_JUMP)
        moved_code_remove((struct span){ room, room + 1 });
}
