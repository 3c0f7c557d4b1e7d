/* Finds room for a jump at a function's entry.
 *
 * Replacing one whole instruction is always safe. But the jump has five bytes, and most first
 * instructions have fewer. Overwriting the next ones too is safe only if nothing jumps to them, and
 * we do it only where one of two things shows that:
 *
 *   - Every way through the function is known, and none leads there (see ways_in.h).
 *   - They lie in the middle of its prologue. A function builds its frame once, so no switch, goto
 *     or exception in it can lead to a point at which the frame is half built.
 *
 * Otherwise a two-byte jump leads to nearby padding, the springboard, which holds the long one.
 * Failing that too, the function is refused. */
#include "base/shadow_stack.h"
#include "isa/detour.h"
#include "isa/x86_64/caller_use.h"
#include "isa/x86_64/instruction.h"
#include "isa/x86_64/ways_in.h"
#include "unwind/eh_frame.h"

enum { SHORT_REACH = 127, NEAR_REACH = 4 * 1024, MAX_PROLOGUE_BYTES = 96, FIRST_BYTES_ONLY = 256 };

bool detour_survey_begin(struct detour_survey *survey, const struct module *module, bool whole)
{
    struct span code = module_code_extent(module);
    code = code.end ? code : (struct span){ 0, 0 };
    struct span pages = { code.start / SMALL_PAGE, code.end / SMALL_PAGE + 1 };
    *survey = (struct detour_survey){ module, code, .reach = whole ? SIZE_MAX : NEAR_REACH };
    return bitmap_create(&survey->far_targets, code) &&
           bitmap_create(&survey->scanned_pages, pages);
}

void detour_survey_end(struct detour_survey *survey)
{
    bitmap_free(&survey->far_targets);
    bitmap_free(&survey->scanned_pages);
}

/* The bit of the register that it pushes, if a function must keep that one for its caller. */
static unsigned saved_register(const ZydisDecodedInstruction *decoded)
{
    unsigned number = (decoded->opcode & 7) | decoded->raw.rex.B << 3;
    bool is_push =
        decoded->mnemonic == ZYDIS_MNEMONIC_PUSH && (decoded->opcode & ~7) == OPCODE_PUSH;
    return is_push && (number == RBX || number == RBP || number >= R12) ? 1U << number : 0;
}

static bool is_on_register(const ZydisDecodedInstruction *decoded, unsigned number)
{
    return decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM && decoded->raw.modrm.mod == 3 &&
           decoded->raw.rex.W && !decoded->raw.rex.B && decoded->raw.modrm.rm == number;
}

static bool sets_frame_pointer(const ZydisDecodedInstruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_MOV && decoded->opcode == OPCODE_STORE &&
           is_on_register(decoded, RBP) && !decoded->raw.rex.R && decoded->raw.modrm.reg == RSP;
}

static bool makes_stack_room(const ZydisDecodedInstruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_SUB && decoded->raw.imm[0].size &&
           is_on_register(decoded, RSP);
}

/* Whether a step that builds the frame lies at or after the address, before the first branch or
 * call. Room that is followed by a push is for a call's arguments, which a loop may make again. */
static bool is_in_prologue(const struct ways_in *ways, uintptr_t address)
{
    struct instruction instruction = { .next = ways->entry };
    const ZydisDecodedInstruction *decoded = zydis_of(&instruction);
    uintptr_t last_save = 0, room = 0;
    unsigned saved = 0;

    while (last_save < address && instruction.next - ways->entry < MAX_PROLOGUE_BYTES &&
           instruction_decode(instruction.next, ways->text.end, &instruction) &&
           decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_NONE &&
           instruction_falls_through(&instruction)) {
        unsigned saves = room ? 0 : saved_register(decoded) & ~saved;
        if (saves || sets_frame_pointer(decoded))
            last_save = instruction.address;
        else if (decoded->mnemonic == ZYDIS_MNEMONIC_PUSH)
            return false;
        else if (!room && makes_stack_room(decoded))
            room = instruction.address;
        saved |= saves;
    }
    return address <= room || address <= last_save;
}

/* The end of the padding that begins at `at` and that no known way leads into. A function may begin
 * with a no-op, so padding ends at the next 16-byte boundary. */
static uintptr_t dead_padding_end(const struct ways_in *ways, uintptr_t at)
{
    struct instruction padding;
    uintptr_t boundary = round_up(at + 1, 16);
    if (at < ways->entry ? boundary > ways->entry : at % 16 == 0)
        boundary = at < ways->entry ? ways->entry : at;
    while (
        instruction_decode(at, boundary < ways->text.end ? boundary : ways->text.end, &padding) &&
        instruction_is_padding(&padding) && !ways_in_lead_to(ways, at, padding.next))
        at = padding.next;
    return at;
}

/* Whether only the ways that are known can lead to this place in or just after the function. */
static bool has_no_hidden_way(struct ways_in *ways, uintptr_t address)
{
    return (ways->end && address >= ways->end) || is_in_prologue(ways, address) ||
           ways_in_are_all_known(ways);
}

/* Under a shadow stack, a moved call would return to an address that was only pushed. And a thunk
 * must then unwind as the function's own frame, so that frame must be one that we can describe. */
static const char *obstacle_to_moving(const struct instruction *instruction)
{
    if (shadow_stack_is_on() && instruction_stack_growth(instruction) < 0)
        return "its first instructions cannot be moved under the program's shadow stack";
    return instruction_immovable(instruction);
}

/* Finds the whole instructions that a jump of this length would cover. */
static const char *make_room(struct ways_in *ways, unsigned length, struct detour *detour)
{
    struct instruction instruction;
    uintptr_t entry = ways->entry, at = entry, needed = entry + length;

    while (at < needed) {
        if (!instruction_decode(at, ways->text.end, &instruction))
            return "its first bytes are not instructions";
        const char *obstacle = obstacle_to_moving(&instruction);
        if (obstacle)
            return obstacle;
        at = instruction.next;
        if (at >= needed)
            break;
        if (instruction.kind == INSTRUCTION_CALL)
            return "a call would return into its first bytes";
        if (ways->survey->may_be_running && instruction_falls_through(&instruction))
            return "its library has no _init, so a thread may already be in its first bytes";
        if (!has_no_hidden_way(ways, at))
            return "a switch or a computed goto may lead into its first bytes";
        if (!instruction_falls_through(&instruction)) {
            if (dead_padding_end(ways, at) < needed)
                return "it is too short to hold a jump";
            break;
        }
    }
    if (ways->end && at > ways->end)
        return "it is too short to hold a jump";
    if (ways_in_lead_to(ways, entry + 1, at))
        return "other code jumps into its first bytes";
    detour->moved_bytes = (unsigned)(at - entry);
    return NULL;
}

static bool can_be_springboard(const struct ways_in *ways, uintptr_t at)
{
    return dead_padding_end(ways, at) >= at + JUMP_BYTES;
}

/* Padding between two functions is best: it belongs to neither. */
static uintptr_t find_springboard(struct ways_in *ways)
{
    struct instruction instruction;
    uintptr_t entry = ways->entry, gap = ways->gap_before;
    uintptr_t reach = entry + SHORT_JUMP_BYTES + SHORT_REACH;

    if (gap && entry - gap < SHORT_REACH - SHORT_JUMP_BYTES && can_be_springboard(ways, gap) &&
        eh_frame_function_at(ways->survey->module, gap - 1).end == gap)
        return gap;
    for (uintptr_t at = entry; at != ways->end &&
                               instruction_decode(at, ways->text.end, &instruction) &&
                               instruction.next <= reach;) {
        at = instruction.next;
        if (!instruction_falls_through(&instruction) && at >= entry + SHORT_JUMP_BYTES &&
            has_no_hidden_way(ways, at) && can_be_springboard(ways, at))
            return at;
    }
    return 0;
}

/* An endbr64 does nothing, so the function may as well begin at the instruction after it. */
static bool place_after_marker(const struct ways_in *ways, struct detour *detour)
{
    struct instruction marker, next;
    uintptr_t end = ways->end ? ways->end : ways->text.end;
    if (!instruction_decode(ways->entry, end, &marker) ||
        !instruction_is(&marker, ZYDIS_MNEMONIC_ENDBR64) ||
        !instruction_decode(marker.next, end, &next) || zydis_of(&next)->length < JUMP_BYTES ||
        obstacle_to_moving(&next) || ways_in_lead_to(ways, next.address, next.next))
        return false;
    *detour = (struct detour){ .entry = next.address, .moved_bytes = zydis_of(&next)->length };
    return true;
}

static const char *place_jump(struct ways_in *ways, struct detour *detour)
{
    struct ways_in at_most = *ways;
    ways_in_overestimate(&at_most);
    if (!ways_in_lead_to(&at_most, ways->entry + 1, ways->entry + JUMP_BYTES) &&
        (place_after_marker(&at_most, detour) || !make_room(&at_most, JUMP_BYTES, detour)))
        return NULL;
    ways_in_find(ways);
    if (place_after_marker(ways, detour))
        return NULL;
    const char *obstacle = make_room(ways, JUMP_BYTES, detour);
    if (obstacle && !make_room(ways, SHORT_JUMP_BYTES, detour))
        detour->springboard = find_springboard(ways);
    return detour->springboard ? NULL : obstacle;
}

const char *detour_plan(struct detour_survey *survey, uintptr_t entry, size_t size,
                        struct detour *detour)
{
    struct span text = module_code_at(survey->module, entry);
    *detour = (struct detour){ .entry = entry };
    if (!text.end)
        return "its code is outside the library, as for the kernel's clock functions";
    /* BLAS routines are hooked by the hundred, and only a thin wrapper of one asks who called. */
    bool reads_only_start = survey->reach == NEAR_REACH && size > FIRST_BYTES_ONLY;
    if (reads_return_address(text, entry, reads_only_start ? FIRST_BYTES_ONLY : size))
        return "it acts on its caller's address";

    struct span known = eh_frame_function_at(survey->module, entry);
    struct ways_in ways = { survey, text, entry, .end = size ? entry + size : known.end };
    const char *obstacle = place_jump(&ways, detour);
    if (!obstacle)
        __builtin_memcpy(detour->replaced,
                         (const void *)(detour->springboard ? detour->springboard : detour->entry),
                         sizeof detour->replaced);
    return obstacle;
}
