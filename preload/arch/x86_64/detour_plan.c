/* Finds room for a jump at a function's entry. */
#include "arch/detour.h"
#include "arch/x86_64/caller_use.h"
#include "arch/x86_64/instruction.h"

enum {
    SHORT_REACH = 127,
    NEIGHBOURHOOD = 256, /* decoded on either side, for short jumps from other functions */
    LONG_NEIGHBOURHOOD = 16 * 1024,
    MAX_DECODED_BODY = 16 * 1024,
    WINDOW = 192, /* bytes from the entry within which landings are noted */
};

/* Where, near the entry, execution can arrive by a jump. */
struct landings {
    uintptr_t entry;
    bool at[WINDOW];
};

const char *detour_prepare(void)
{
    return instruction_load_decoder();
}

static void note_landing(struct landings *landings, uintptr_t target)
{
    if (target - landings->entry < WINDOW)
        landings->at[target - landings->entry] = true;
}

static bool any_landing(const struct landings *landings, uintptr_t start, uintptr_t end)
{
    for (; start < end; start++)
        if (landings->at[start - landings->entry])
            return true;
    return false;
}

static void decode_landings(struct landings *landings, struct span code, uintptr_t text_end)
{
    struct instruction instruction;
    for (uintptr_t at = code.start; at < code.end;) {
        bool valid = instruction_decode(at, text_end, &instruction);
        if (valid)
            note_landing(landings, instruction.target);
        at = valid ? instruction.next : at + 1;
    }
}

/* Hand-written functions jump into each other, as glibc's mempcpy does into memmove. Bytes that
 * only look like a long jump to this very place are rare enough to need no decoding. */
static void scan_long_jumps(struct landings *landings, struct span code)
{
    for (const uint8_t *at = (const uint8_t *)code.start + 2; (uintptr_t)at + 4 <= code.end; at++) {
        int32_t distance;
        __builtin_memcpy(&distance, at, sizeof distance);
        uintptr_t target = (uintptr_t)at + 4 + (uintptr_t)(intptr_t)distance;
        if (target - landings->entry < WINDOW &&
            (at[-1] == OPCODE_JUMP || (at[-2] == 0x0f && at[-1] >> 4 == 8)))
            note_landing(landings, target);
    }
}

static void find_landings(struct landings *landings, struct span text, size_t size)
{
    uintptr_t entry = landings->entry;
    size_t body = size < MAX_DECODED_BODY ? size : MAX_DECODED_BODY;
    decode_landings(landings, span_around(text, entry, NEIGHBOURHOOD, 0), text.end);
    decode_landings(landings, span_around(text, entry, 0, WINDOW + SHORT_REACH), text.end);
    scan_long_jumps(landings,
                    span_around(text, entry, LONG_NEIGHBOURHOOD, body + LONG_NEIGHBOURHOOD));
}

/* The end of the padding that begins at `at` and that nothing jumps into. A function may begin
 * with a no-op, so padding ends at the next 16-byte boundary. */
static uintptr_t dead_padding_end(const struct landings *landings, uintptr_t at, uintptr_t text_end)
{
    struct instruction padding;
    uintptr_t boundary = round_up(at, 16);
    while (at < boundary && instruction_decode(at, text_end, &padding) &&
           instruction_is_padding(&padding) && padding.next <= boundary &&
           !any_landing(landings, at, padding.next))
        at = padding.next;
    return at;
}

/* Finds the whole instructions that a jump of this length would cover. */
static const char *make_room(const struct landings *landings, uintptr_t text_end, size_t size,
                             unsigned length, struct detour *detour)
{
    struct instruction instruction;
    uintptr_t entry = landings->entry, at = entry, needed = entry + length;

    while (at < needed) {
        if (!instruction_decode(at, text_end, &instruction))
            return "its first bytes are not instructions";
        const char *obstacle = instruction_immovable(&instruction);
        if (obstacle)
            return obstacle;
        at = instruction.next;
        if (at < needed && instruction.decoded.mnemonic == ZYDIS_MNEMONIC_CALL)
            return "a call would return into its first bytes";
        if (!instruction_falls_through(&instruction)) {
            if (at < needed && dead_padding_end(landings, at, text_end) < needed)
                return "it is too short to hold a jump";
            break;
        }
    }
    if (size && at > entry + size)
        return "it is too short to hold a jump";
    if (any_landing(landings, entry + 1, at))
        return "other code jumps into its first bytes";
    detour->moved_bytes = (unsigned)(at - entry);
    return NULL;
}

static uintptr_t find_springboard(const struct landings *landings, uintptr_t text_end)
{
    struct instruction instruction;
    uintptr_t reach = landings->entry + SHORT_JUMP_BYTES + SHORT_REACH;
    for (uintptr_t at = landings->entry;
         instruction_decode(at, text_end, &instruction) && instruction.next <= reach;) {
        at = instruction.next;
        if (!instruction_falls_through(&instruction) && at >= landings->entry + SHORT_JUMP_BYTES &&
            dead_padding_end(landings, at, text_end) >= at + JUMP_BYTES)
            return at;
    }
    return 0;
}

const char *detour_plan(struct span text, uintptr_t entry, size_t size, struct detour *detour)
{
    struct landings landings = { .entry = entry };
    *detour = (struct detour){ .entry = entry };
    if (!span_has(text, entry))
        return "its code is outside the library, as for the kernel's clock functions";
    if (reads_return_address(text, entry, size))
        return "it acts on its caller's address";
    find_landings(&landings, text, size);

    const char *obstacle = make_room(&landings, text.end, size, JUMP_BYTES, detour);
    if (obstacle && !make_room(&landings, text.end, size, SHORT_JUMP_BYTES, detour))
        detour->springboard = find_springboard(&landings, text.end);
    return detour->springboard ? NULL : obstacle;
}
