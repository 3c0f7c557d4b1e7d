/* Carries out what detour_plan decided. */
#include "base/shadow_stack.h"
#include "isa/detour.h"
#include "isa/x86_64/live_patch.h"

enum { WORD_BYTES = 8, BYPASS_AT = 32, BYPASS_COUNTER_AT = BYPASS_AT + 5 };

extern const char detour_entry[];

/* For a shadow stack: lets an unwinder go from these places in a thunk straight to the caller. */
static void measure_frames(const struct detour *detour, struct origin *origin,
                           const struct origin *end)
{
    struct instruction instruction = { .next = detour->entry };
    for (int words = 1; origin < end; origin++) {
        if (origin->address > instruction.next &&
            instruction_decode(instruction.next, origin->address, &instruction))
            words += instruction_stack_growth(&instruction);
        origin->frame_words = (uint8_t)(words + origin->stack_bytes / WORD_BYTES);
    }
}

uintptr_t detour_write_thunk(const struct detour *detour, uint8_t *thunk, const void *tag,
                             struct moved_code *moved)
{
    /* push words[0]; jmp *words[1] */
    static const uint8_t code[16] = { 0xff, 0x35, 10, 0, 0, 0, 0xff, 0x25, 12, 0, 0, 0 };
    static const uint8_t bypass[9] = { 0x64, 0x48, 0xff, 0x04, 0x25 }; /* incq %fs:OFFSET */
    const void *words[] = { tag, detour_entry };
    struct instruction instruction;
    struct origin *first = moved->origins + moved->origin_count;
    uint8_t *to = thunk;

    moved_code_mark(moved, to, (struct origin){ .address = detour->entry });
    moved_code_mark(moved, to + PUSH_BYTES,
                    (struct origin){ .address = detour->entry, .stack_bytes = WORD_BYTES });
    to = __builtin_mempcpy(to, code, sizeof code);
    to = __builtin_mempcpy(to, words, sizeof words);
    moved_code_mark(moved, to, (struct origin){ .address = detour->entry });
    to = __builtin_mempcpy(to, bypass, sizeof bypass);

    uintptr_t original = (uintptr_t)to, end = detour->entry + detour->moved_bytes;
    for (uintptr_t at = detour->entry; at < end; at = instruction.next) {
        if (!instruction_decode(at, end, &instruction))
            return 0;
        moved_code_mark(moved, to, (struct origin){ .address = at });
        if (instruction.kind == INSTRUCTION_CALL)
            moved_code_mark(moved, to + PUSH_BYTES,
                            (struct origin){ .address = at, .stack_bytes = WORD_BYTES });
        to = instruction_move(&instruction, to);
        if (!to)
            return 0;
    }
    moved_code_mark(moved, to, (struct origin){ .address = end });
    if (shadow_stack_is_on())
        measure_frames(detour, first, moved->origins + moved->origin_count);
    return encode_jump(to, (uintptr_t)to, end) ? original : 0;
}

struct patch detour_entry_patch(const struct detour *detour, const uint8_t *thunk)
{
    return detour->springboard ? live_patch_short_jump(detour->entry, detour->springboard)
                               : patch_jump(detour->entry, (uintptr_t)thunk);
}

struct patch detour_bypass(uint8_t *thunk, int32_t counter_offset)
{
    if (!memory_is_equal(thunk + BYPASS_COUNTER_AT, &counter_offset, sizeof counter_offset))
        __builtin_memcpy(thunk + BYPASS_COUNTER_AT, &counter_offset, sizeof counter_offset);
    return live_patch_short_jump((uintptr_t)thunk, (uintptr_t)thunk + BYPASS_AT);
}

const char *detour_install(const struct detour *detour, const uint8_t *thunk, bool may_be_running)
{
    uintptr_t from = detour->springboard ? detour->springboard : detour->entry;
    struct patch entry = detour_entry_patch(detour, thunk);
    struct patch jump = patch_jump(from, (uintptr_t)thunk);

    if (may_be_running && entry.length > live_patch_room_at(entry.address))
        return "its library has no _init, so a thread may run its first bytes as they change";
    if (!memory_is_equal(jump.replaced, detour->replaced, sizeof detour->replaced))
        return "the only room for a jump is taken by its neighbour's hook";
    return patch_write(&jump) && (!detour->springboard || patch_write(&entry))
               ? NULL
               : "its code could not be written";
}

uint64_t diverted_real_argument(bool is_second)
{
    uint64_t first, second;
    __asm__ volatile("movq %%xmm0, %0\n movq %%xmm1, %1" : "=r"(first), "=r"(second));
    return is_second ? second : first;
}
