#include "isa/x86_64/ways_in.h"

#include "isa/x86_64/instruction.h"
#include "unwind/eh_frame.h"

enum {
    SHORT_JUMP_MARGIN = 160, /* a short jump's reach, and room for decoding to fall into step */
    MAX_TRACED_INSTRUCTIONS = 20000,
    MAX_TRACED_TARGETS = 1024,
};

static void note_target(struct ways_in *ways, uintptr_t target)
{
    uintptr_t index = target - (ways->entry - WAYS_BEFORE);
    if (index < sizeof ways->is_target)
        ways->is_target[index] = true;
}

bool ways_in_lead_to(const struct ways_in *ways, uintptr_t start, uintptr_t end)
{
    for (uintptr_t at = start; at < end; at++) {
        uintptr_t index = at - (ways->entry - WAYS_BEFORE);
        if (index >= sizeof ways->is_target || ways->is_target[index])
            return true;
    }
    return bitmap_has_any(&ways->survey->far_targets, start, end);
}

/* Returns where the padding at the end of this code begins, if nothing runs on into it; else 0. */
static uintptr_t decode_nearby(struct ways_in *ways, struct span code)
{
    struct instruction instruction;
    uintptr_t padding = 0, at = code.start;
    while (at < code.end) {
        bool valid = instruction_decode(at, ways->text.end, &instruction);
        if (valid)
            note_target(ways, instruction.target);
        at = valid ? instruction.next : at + 1;
        if (!valid || !instruction_is_padding(&instruction))
            padding = valid && !instruction_falls_through(&instruction) ? at : 0;
    }
    return at == code.end ? padding : 0;
}

/* Whether a jump, a call or a lea would have its 32-bit distance here. Other bytes that look like
 * one, and point to a function's first bytes too, are so rare that nothing need be decoded. */
static bool may_be_distance(const uint8_t *at)
{
    enum { OPCODE_ESCAPE = 0x0f };
    return at[-1] == OPCODE_JUMP || at[-1] == OPCODE_CALL ||
           (at[-2] == OPCODE_ESCAPE && at[-1] >> 4 == 8) ||
           (at[-2] == OPCODE_LEA && (at[-1] & 0xc7) == 5);
}

static void scan_page(struct detour_survey *survey, uintptr_t page)
{
    struct span text = module_code_at(survey->module, page);
    text = text.end ? text : module_code_at(survey->module, page + SMALL_PAGE - 1);
    uintptr_t first = page < text.start + 2 ? text.start + 2 : page;

    for (uintptr_t at = first; at < page + SMALL_PAGE && at + sizeof(int32_t) <= text.end; at++) {
        int32_t distance;
        if (!may_be_distance((const uint8_t *)at))
            continue;
        __builtin_memcpy(&distance, (const void *)at, sizeof distance);
        uintptr_t target = at + sizeof distance + (uintptr_t)(intptr_t)distance;
        bitmap_set(&survey->far_targets, target);
    }
}

static void scan_far(struct detour_survey *survey, struct span code)
{
    if (survey->is_whole)
        return;
    survey->is_whole = code.end - code.start == survey->code.end - survey->code.start;
    for (uintptr_t page = code.start / SMALL_PAGE; page * SMALL_PAGE < code.end; page++)
        if (!bitmap_has(&survey->scanned_pages, page)) {
            bitmap_set(&survey->scanned_pages, page);
            scan_page(survey, page * SMALL_PAGE);
        }
}

void ways_in_find(struct ways_in *ways)
{
    struct detour_survey *survey = ways->survey;
    uintptr_t entry = ways->entry;
    ways->gap_before =
        decode_nearby(ways, span_around(ways->text, entry, 2 * SHORT_JUMP_MARGIN, 0));
    decode_nearby(ways, span_around(ways->text, entry, 0, WAYS_AFTER + SHORT_JUMP_MARGIN));
    scan_far(survey, span_around(survey->code, entry, survey->reach, survey->reach));
}

/* A plain or conditional jump, or one of the loop instructions. */
static bool is_short_jump_opcode(uint8_t byte)
{
    return byte == OPCODE_SHORT_JUMP || byte >> 4 == 7 || byte >> 2 == 0xe0 >> 2;
}

void ways_in_overestimate(struct ways_in *ways)
{
    struct detour_survey *survey = ways->survey;
    struct span near =
        span_around(ways->text, ways->entry, 2 * SHORT_JUMP_MARGIN, WAYS_AFTER + SHORT_JUMP_MARGIN);
    for (uintptr_t at = near.start; at + SHORT_JUMP_BYTES <= near.end; at++)
        if (is_short_jump_opcode(*(const uint8_t *)at))
            note_target(ways, at + SHORT_JUMP_BYTES + (uintptr_t)((const int8_t *)at)[1]);
    scan_far(survey, span_around(survey->code, ways->entry, survey->reach, survey->reach));
}

struct trace {
    struct ways_in *ways;
    struct span latest_part; /* the last whose landing pads were added */
    uintptr_t targets[MAX_TRACED_TARGETS];
    unsigned target_count, instructions;
};

static bool add_target(uintptr_t target, void *context)
{
    struct trace *trace = context;
    for (unsigned i = trace->target_count; i--;)
        if (trace->targets[i] == target)
            return true;
    if (trace->target_count == MAX_TRACED_TARGETS)
        return false;
    trace->targets[trace->target_count++] = target;
    return true;
}

static bool add_landing_pad(uintptr_t pad, void *context)
{
    note_target(((struct trace *)context)->ways, pad);
    return add_target(pad, context);
}

/* A PLT entry is nothing but a jump to another library. */
static bool is_library_call(const struct ways_in *ways, const struct instruction *jump,
                            uintptr_t start)
{
    enum { ENDBR_BYTES = 4 };
    return jump->has_relative_operand && jump->address - start <= ENDBR_BYTES &&
           !span_has((struct span){ ways->entry, ways->end }, start);
}

/* Follows straight-line code. False where it may lead somewhere that we cannot know. */
static bool trace_from(struct trace *trace, uintptr_t start)
{
    struct ways_in *ways = trace->ways;
    const struct module *module = ways->survey->module;
    struct instruction instruction;

    if (!span_has(trace->latest_part, start)) {
        trace->latest_part = eh_frame_function_at(module, start);
        if (!eh_frame_each_landing_pad(module, start, add_landing_pad, trace))
            return false;
    }
    struct span text = module_code_at(module, start);
    bool is_own = span_has((struct span){ ways->entry, ways->end }, start);
    uintptr_t end = is_own ? ways->end : trace->latest_part.end;
    for (uintptr_t at = start; at != end; at = instruction.next) {
        if (trace->instructions++ == MAX_TRACED_INSTRUCTIONS ||
            !instruction_decode(at, text.end, &instruction))
            return false;
        note_target(ways, instruction.target);
        if (instruction.target && instruction.kind != INSTRUCTION_CALL)
            return add_target(instruction.target, trace) &&
                   (instruction.kind == INSTRUCTION_JUMP || instruction.next == end ||
                    add_target(instruction.next, trace));
        if (instruction.kind == INSTRUCTION_JUMP)
            return is_library_call(ways, &instruction, start);
        /* What a debugger's breakpoint hides cannot be followed. */
        if (!instruction_falls_through(&instruction))
            return !instruction_is(&instruction, ZYDIS_MNEMONIC_INT3);
    }
    return true;
}

bool ways_in_are_all_known(struct ways_in *ways)
{
    if (ways->tracing == WAYS_UNTRACED) {
        struct trace trace = { .ways = ways };
        bool known = add_target(ways->entry, &trace);
        for (unsigned i = 0; known && i < trace.target_count; i++)
            known = trace_from(&trace, trace.targets[i]);
        ways->tracing = known ? WAYS_ALL_KNOWN : WAYS_SOME_UNKNOWN;
    }
    return ways->tracing == WAYS_ALL_KNOWN;
}
