#include "unwind/walk.h"

#include "cpu/branches.h"
#include "unwind/cfi.h"
#include "unwind/moved_code.h"

enum { ADDRESS_BITS = 48 };

/* OpenBLAS's kernels keep some 30 KB on the stack. */
enum { SCANNED_BYTES = 64 * 1024, MAX_CANDIDATES = 64, CONVINCING_STEPS = 12 };

enum outcome { STEPPED, OUTERMOST, NO_CFI, ASTRAY };

/* A scan is slow, and the next sample mostly finds the same stack. */
static _Thread_local struct scan_result {
    uintptr_t sp, slot, return_address;
} last_scan;

/* 0 where it cannot be read. */
static uintptr_t load(struct frame *frame, uintptr_t address)
{
    uintptr_t page = address & -SMALL_PAGE;
    if (!page || address % sizeof address ||
        (page != frame->readable_page && !memory_is_readable(page)))
        return 0;
    frame->readable_page = page;
    return *(const uintptr_t *)address;
}

static uintptr_t address_by(struct cfi_rule rule, const struct frame *frame, uintptr_t cfa)
{
    uintptr_t base = rule.base == CFI_FROM_CFA  ? cfa
                     : rule.base == CFI_FROM_SP ? frame->sp
                     : rule.base == CFI_FROM_FP ? frame->links.fp
                                                : 0;
    return base ? base + (uintptr_t)rule.offset : 0;
}

static uintptr_t value_by(struct cfi_rule rule, struct frame *frame, uintptr_t cfa,
                          uintptr_t unchanged)
{
    return rule.base == CFI_SAME_VALUE ? unchanged : load(frame, address_by(rule, frame, cfa));
}

/* A hooked function that ends by jumping to another leaves one stub behind the other. */
static bool enter(struct frame *frame, uintptr_t pc, uintptr_t sp)
{
    struct code_place place;
    if (moved_code_find(pc, &place)) {
        pc = place.address;
        sp += place.stack_bytes;
    }
    while (return_stub_origin(pc, &place)) {
        pc = place.address - 1;
        sp += place.stack_bytes;
    }
    frame->pc = pc;
    frame->sp = sp;
    return !module_find_object((const void *)pc, &frame->module);
}

/* On Arm, the top bits may hold a signature. */
static uintptr_t within_call(uintptr_t return_address)
{
    return (return_address & ((UINT64_C(1) << ADDRESS_BITS) - 1)) - 1;
}

static bool enter_caller(struct frame *frame, uintptr_t return_address, uintptr_t sp)
{
    frame->is_caller = true;
    return return_address && enter(frame, within_call(return_address), sp);
}

bool frame_of_context(struct frame *frame, const ucontext_t *context)
{
    *frame = (struct frame){ .links = cpu_context_links(context) };
    return enter(frame, cpu_context_pc(context), cpu_context_sp(context));
}

/* The frame pointer leads to the caller's on both architectures. */
__attribute__((noinline)) bool frame_of_caller(struct frame *frame)
{
    *frame = (struct frame){ .links.fp = *(const uintptr_t *)__builtin_frame_address(0) };
    return enter_caller(frame, (uintptr_t)__builtin_return_address(0),
                        (uintptr_t)__builtin_dwarf_cfa());
}

static enum outcome step_by_cfi(struct frame *frame)
{
    struct eh_frame_entry entry = eh_frame_entry_at(frame->module.dlfo_eh_frame, frame->pc);
    struct cfi_row row;
    if (!entry.fde || !cfi_row_at(entry, frame->pc, &row) || row.cfa.base == CFI_UNDEFINED)
        return NO_CFI;
    if (row.return_address.base == CFI_UNDEFINED)
        return OUTERMOST;
    uintptr_t cfa = address_by(row.cfa, frame, 0);
    cfa = row.cfa_is_saved ? load(frame, cfa) : cfa;
    if (cfa < frame->sp)
        return ASTRAY;
    uintptr_t return_address = value_by(row.return_address, frame, cfa, frame->links.lr);
    frame->links = (struct cpu_links){ .fp = value_by(row.fp, frame, cfa, frame->links.fp) };
    frame->function = entry.function;
    return enter_caller(frame, return_address, cfa) ? STEPPED : ASTRAY;
}

/* A jump changes no register, so the rules at its target hold. Neither a PLT nor the padding
 * through which some hooks go has any that we read. */
static bool step_by_jump(struct frame *frame)
{
    struct frame target = *frame;
    uintptr_t address = frame->is_caller ? 0 : branch_jump_target(frame->pc);
    if (!address || !enter(&target, address, frame->sp) || step_by_cfi(&target) != STEPPED)
        return false;
    *frame = target;
    return true;
}

static bool unwinds_well(struct frame frame)
{
    enum outcome outcome = STEPPED;
    for (unsigned steps = 0; outcome == STEPPED && steps < CONVINCING_STEPS; steps++)
        outcome = step_by_cfi(&frame);
    return outcome == STEPPED || outcome == OUTERMOST;
}

/* A thread's stack ends below its thread pointer. What lies beyond may be unmapped at any time. */
static struct span scanned_stack(uintptr_t sp)
{
    struct span stack = { sp, sp + SCANNED_BYTES };
    uintptr_t top = cpu_thread_pointer();
    return span_has(stack, top) ? (struct span){ sp, top } : stack;
}

static struct span span_of_module(const struct frame *frame)
{
    return (struct span){ (uintptr_t)frame->module.dlfo_map_start,
                          (uintptr_t)frame->module.dlfo_map_end };
}

static bool is_candidate(const struct frame *frame, uintptr_t word)
{
    struct code_place stub;
    return span_has(span_of_module(frame), within_call(word)) || return_stub_origin(word, &stub);
}

/* Earlier calls leave their return addresses behind. Most show that they called something else. */
static bool may_have_called(const struct frame *frame, uintptr_t return_address)
{
    if (!branch_returns_to(return_address))
        return false;
    uintptr_t callee = branch_call_target(return_address);
    return !callee || (span_has(span_of_module(frame), callee) &&
                       !eh_frame_entry_at(frame->module.dlfo_eh_frame, callee).fde);
}

static bool enter_by_slot(struct frame *frame, uintptr_t slot)
{
    frame->links.lr = frame->function = 0;
    frame->follows_gap = true;
    return enter_caller(frame, load(frame, slot), slot + sizeof slot);
}

/* Returns the place of the return address, or 0. */
static uintptr_t scan(struct frame *frame)
{
    struct span stack = scanned_stack(frame->sp);
    unsigned tried = 0;
    for (uintptr_t at = stack.start; at < stack.end && tried < MAX_CANDIDATES; at += sizeof at) {
        uintptr_t word = load(frame, at);
        if (frame->readable_page != (at & -SMALL_PAGE))
            break;
        if (!is_candidate(frame, word))
            continue;
        struct frame caller = *frame;
        if (may_have_called(frame, within_call(word) + 1) && enter_by_slot(&caller, at) &&
            unwinds_well(caller))
            return at;
        tried++;
    }
    return 0;
}

static bool step_by_scan(struct frame *frame)
{
    struct scan_result found = last_scan;
    if (found.sp != frame->sp || !is_candidate(frame, found.return_address) ||
        load(frame, found.slot) != found.return_address) {
        found.slot = scan(frame);
        last_scan = (struct scan_result){ frame->sp, found.slot, load(frame, found.slot) };
    }
    return found.slot && enter_by_slot(frame, found.slot);
}

bool frame_step_to_caller(struct frame *frame)
{
    enum outcome outcome = step_by_cfi(frame);
    if (outcome == ASTRAY && frame->follows_gap)
        last_scan.sp = 0;
    return outcome == STEPPED ||
           (outcome == NO_CFI && (step_by_jump(frame) || step_by_scan(frame)));
}

bool frame_leave_initialiser(struct frame *frame)
{
    uintptr_t slot = frame->sp + sizeof(uintptr_t);
    return enter_caller(frame, load(frame, slot), slot + sizeof(uintptr_t));
}
