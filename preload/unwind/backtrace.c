#include "unwind/backtrace.h"

/* The longest way that is taken, and how much of it each later backtrace pays for: if the end that
 * was found no longer holds, and if it seems to. */
enum { MAX_STEPS = 1 << 20, STEPS_IN_NEED = 256, STEPS_IN_DOUBT = 32, WORD = sizeof(uintptr_t) };

/* Takes this many steps at most, and visits the frames that it leaves, unless visit is NULL. */
static enum frame_kind walk_on(struct walk *walk, unsigned most, frame_visitor *visit,
                               void *context)
{
    for (unsigned steps = 0; steps < most; steps++) {
        if (visit)
            visit(&walk->frame, context);
        switch (walk_step(walk)) {
        case STEPPED:
            break;
        case STEP_OUTERMOST:
            return 0;
        case STEP_NO_TABLE:
            return walk->frame.module.map ? FRAME_CUT_NO_TABLE : FRAME_CUT_GENERATED;
        case STEP_ASTRAY:
            return FRAME_CUT_DAMAGED;
        }
    }
    return FRAME_CUT_TOO_DEEP;
}

/* The walk's frame, as one that needs nothing from the stack below it. */
static struct frame detached_frame(struct walk *walk)
{
    struct frame frame = walk->frame;
    frame.kept[KEPT_FP] = (struct kept_value){ frame_register(walk, &frame, CPU_DWARF_FP), 0 };
    frame.kept[KEPT_BASE] = (struct kept_value){ frame_register(walk, &frame, CPU_DWARF_BASE), 0 };
    return frame;
}

/* The module that was there may have been unloaded since, so it is looked up anew. */
static bool resume_at(struct walk *walk, const struct outer_end *known)
{
    walk->frame = known->frame;
    walk->frame.module = (struct code_module){ .map = NULL };
    stack_reader_move(&walk->stack, known->frame.sp - WORD);
    return stack_reader_load(&walk->stack, known->frame.sp - WORD) == known->word_below &&
           frame_enter_caller(walk, &walk->frame, known->frame.pc + 1, known->frame.sp);
}

static bool still_holds(struct walk *walk, const struct outer_end *known)
{
    struct frame reached = detached_frame(walk);
    bool holds = known->frame.sp > reached.sp && span_has(walk->stack.bounds, known->frame.sp) &&
                 resume_at(walk, known) &&
                 walk_on(walk, BACKTRACE_OUTER_FRAMES, NULL, NULL) == known->cut;
    walk->frame = reached;
    stack_reader_move(&walk->stack, reached.sp - WORD);
    return holds;
}

/* It notes a frame after every half of the outer frames, and keeps the last but one. */
static bool find_outer_end(struct walk *walk, struct outer_end *known)
{
    enum { STRIDE = BACKTRACE_OUTER_FRAMES / 2 };
    struct frame latest = detached_frame(walk);
    unsigned steps = 0;
    do {
        known->frame = latest;
        latest = detached_frame(walk);
        known->cut = walk_on(walk, STRIDE, NULL, NULL);
        steps += STRIDE;
    } while (known->cut == FRAME_CUT_TOO_DEEP && steps < MAX_STEPS);
    known->steps = steps;
    known->backtraces_since = 0;
    if (known->cut == FRAME_CUT_TOO_DEEP || !known->frame.is_caller)
        known->frame.sp = 0;
    stack_reader_move(&walk->stack, known->frame.sp - WORD);
    known->word_below = stack_reader_load(&walk->stack, known->frame.sp - WORD);
    return known->frame.sp;
}

enum frame_kind backtrace_visit(struct walk *walk, struct outer_end *known, frame_visitor *visit,
                                void *context)
{
    uint64_t age = ++known->backtraces_since;
    enum frame_kind cut = walk_on(walk, BACKTRACE_INNER_FRAMES, visit, context);
    if (cut != FRAME_CUT_TOO_DEEP)
        return cut;

    uintptr_t reached_sp = walk->frame.sp;
    stack_reader_break_trail(&walk->stack);
    bool has_end = (age * STEPS_IN_DOUBT < known->steps && still_holds(walk, known)) ||
                   (age * STEPS_IN_NEED >= known->steps && find_outer_end(walk, known));
    if (!has_end || !resume_at(walk, known))
        return FRAME_CUT_TOO_DEEP;
    walk->frame.follows_gap = known->frame.sp != reached_sp;
    return walk_on(walk, BACKTRACE_OUTER_FRAMES, visit, context);
}
