#include "unwind/walk.h"

#include "unwind/guess.h"

/* The loader's first function has no table, and this much above it at most. */
enum { FIRST_FRAME_BYTES = 64, WORD = sizeof(uintptr_t) };

static void begin(struct walk *walk, struct span own)
{
    walk->frame = (struct frame){ .pc = 0 };
    walk->stack.own = own;
    walk->stack.trail = NULL;
    walk->modules_found = walk->guesses = 0;
}

void walk_from_context(struct walk *walk, struct span own, const ucontext_t *context)
{
    begin(walk, own);
    cpu_context_registers(context, &walk->registers);
    frame_enter_interrupted(walk, &walk->frame);
}

void walk_from_place(struct walk *walk, struct span own, uintptr_t pc, uintptr_t sp)
{
    begin(walk, own);
    walk->registers = (struct cpu_registers){ .at = { [CPU_DWARF_SP] = sp, [CPU_DWARF_PC] = pc } };
    frame_enter_interrupted(walk, &walk->frame);
}

static bool enter_by_slot(struct walk *walk, uintptr_t slot, uintptr_t sp)
{
    return frame_enter_caller(walk, &walk->frame, stack_reader_load(&walk->stack, slot), sp);
}

bool walk_from_call(struct walk *walk, struct span own, struct call_slots slots,
                    struct trail *trail)
{
    begin(walk, own);
    trail->base = slots.return_slot;
    trail->count = 0;
    trail->is_broken = false;
    walk->stack.trail = trail;
    walk->frame.kept[KEPT_FP].slot = slots.fp_slot;
    stack_reader_move(&walk->stack, slots.fp_slot);
    return enter_by_slot(walk, slots.return_slot, slots.sp);
}

__attribute__((noinline)) bool walk_from_here(struct walk *walk, struct span own)
{
    struct call_slots slots = OWN_CALL_SLOTS();
    begin(walk, own);
    walk->frame.kept[KEPT_FP].value = *(const uintptr_t *)slots.fp_slot;
    stack_reader_move(&walk->stack, slots.sp);
    return frame_enter_caller(walk, &walk->frame, (uintptr_t)__builtin_return_address(0), slots.sp);
}

/* Some assembly has a table that misses its pushes, as glibc's __mpn_submul_1 does. */
static enum step step_from_interrupted(struct walk *walk)
{
    const struct frame interrupted = walk->frame;
    enum step step = frame_step(walk, &walk->frame);
    if (step != STEP_ASTRAY && (step != STEPPED || walk->frame.rule.kind != RULE_NO_CALL))
        return step;
    walk->frame = interrupted;
    return guess_caller(walk) ? STEPPED : STEP_ASTRAY;
}

enum step walk_step(struct walk *walk)
{
    enum step step =
        walk->frame.is_caller ? frame_step(walk, &walk->frame) : step_from_interrupted(walk);
    if (step != STEP_NO_TABLE)
        return step;
    if (walk->stack.is_on_own && walk->stack.own.end - walk->frame.sp <= FIRST_FRAME_BYTES)
        return STEP_OUTERMOST;
    if (walk->frame.rule.kind != RULE_NO_CALL && guess_caller(walk))
        return STEPPED;
    return guess_is_end_of_chain(walk) ? STEP_OUTERMOST : STEP_NO_TABLE;
}

bool walk_leave_initialiser(struct walk *walk)
{
    return enter_by_slot(walk, walk->frame.sp + WORD, walk->frame.sp + WORD + WORD);
}
