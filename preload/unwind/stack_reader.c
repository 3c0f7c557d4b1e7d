#include "unwind/stack_reader.h"

#include "base/memory.h"
#include "cpu/cpu.h"

enum { LONGEST_OTHER_STACK = 64 << 20 };

void stack_reader_move(struct stack_reader *reader, uintptr_t sp)
{
    reader->is_on_own = span_has(reader->own, sp);
    reader->bounds =
        (struct span){ sp - CPU_RED_ZONE_BYTES,
                       reader->is_on_own ? reader->own.end : sp + LONGEST_OTHER_STACK };
    reader->ready = 0;
}

/* A program may protect a part of its own stack, so that is tested too. */
bool stack_reader_peek(struct stack_reader *reader, uintptr_t address, uintptr_t *word)
{
    uintptr_t part = address & -(uintptr_t)(reader->is_on_own ? SMALL_PAGE : STACK_WINDOW_BYTES);
    if (!part || address % sizeof *word || !span_has(reader->bounds, address))
        return false;
    if (part != reader->ready) {
        bool is_ready = reader->is_on_own
                            ? memory_is_readable(address)
                            : memory_copy(reader->window, part, sizeof reader->window);
        reader->ready = is_ready ? part : 0;
        if (!is_ready)
            return false;
    }
    *word = reader->is_on_own ? *(const uintptr_t *)address
                              : reader->window[(address - part) / sizeof *word];
    return true;
}

uintptr_t stack_reader_load(struct stack_reader *reader, uintptr_t address)
{
    struct trail *trail = reader->trail;
    uintptr_t word;
    if (!stack_reader_peek(reader, address, &word))
        return 0;
    if (!trail)
        return word;
    intptr_t offset = (intptr_t)(address - trail->base);
    trail->is_broken |= trail->count == TRAIL_WORDS || offset != (int32_t)offset;
    if (!trail->is_broken) {
        trail->words[trail->count].offset = (int32_t)offset;
        trail->words[trail->count++].value = (uint32_t)word;
    }
    return word;
}
