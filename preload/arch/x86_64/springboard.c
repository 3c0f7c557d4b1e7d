#include "arch/x86_64/springboard.h"

#include "base/moved_code.h"
#include "base/unwind_table.h"

enum { MAX_SPRINGBOARDS = 512, FUNCTION_ALIGNMENT = 16, BYTES_TO_FALL_INTO_STEP = 256 };

static struct origin *origins;
static unsigned origin_count;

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
        if (unwind_table_function_at(module, padding.next).end ||
            !instruction_decode(padding.next, end, &padding) || !instruction_is_padding(&padding))
            return false;
    return !runs_on(function);
}

/* The end of a function within a short jump's reach that has room after it, or 0. */
static uintptr_t find_room(const struct module *module, uintptr_t address, struct span pages)
{
    struct span reach = span_around(pages, address + SHORT_JUMP_BYTES, -INT8_MIN, INT8_MAX);
    for (uintptr_t at = reach.start; at < reach.end;) {
        struct span function = unwind_table_function_at(module, at);
        if (span_has(reach, function.end) && function.start >= pages.start &&
            has_room_after(module, function))
            return function.end;
        at = function.end ? function.end : at + 1;
    }
    return 0;
}

struct patch springboard_make(const struct instruction *instruction, const struct mapping *mapping,
                              uintptr_t target, void *owner)
{
    struct module module;
    uintptr_t address = instruction->address;
    if (instruction->decoded.length < SHORT_JUMP_BYTES ||
        live_patch_room_at(address) < SHORT_JUMP_BYTES ||
        !instruction_can_be_replaced(instruction) || origin_count == MAX_SPRINGBOARDS ||
        !module_containing(address, &module) || !module.is_program)
        return (struct patch){ 0 };
    uintptr_t room = find_room(&module, address, mapping->pages);
    if (room && !origins)
        origins = memory_map(MAX_SPRINGBOARDS * sizeof *origins);
    if (!room || !origins)
        return (struct patch){ 0 };

    struct patch jump = live_patch_jump(room, JUMP_BYTES, target);
    struct origin *origin = &origins[origin_count++];
    *origin = (struct origin){ .address = address };
    bool is_made = patch_open((struct span){ room, room + JUMP_BYTES }, mapping) &&
                   patch_write(&jump) &&
                   moved_code_add(&(struct moved_code){ { room, room + 1 }, origin, 1, owner });
    patch_close();
    return is_made ? live_patch_short_jump(address, room) : (struct patch){ 0 };
}

void springboard_forget(const struct patch *patch)
{
    uintptr_t room = patch->address + SHORT_JUMP_BYTES + (uintptr_t)(int8_t)patch->bytes[1];
    if (patch->length && patch->bytes[0] == OPCODE_SHORT_JUMP)
        moved_code_remove((struct span){ room, room + 1 });
}
