#include "runtime/frames.h"

#include "arch/branches.h"
#include "arch/detour.h"
#include "base/moved_code.h"
#include "base/unwind_table.h"

enum { MAX_REMEMBERED = 4, ADDRESS_BITS = 48 };

/* OpenBLAS's kernels keep some 30 KB on the stack. */
enum { SEARCHED_BYTES = 64 * 1024, MAX_CANDIDATES = 64, CONVINCING_STEPS = 12 };

enum outcome { STEPPED, OUTERMOST, NO_RULES, ASTRAY };

/* From the DWARF standard. The first three hold an operand in their low bits. */
enum {
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND = 0x3f,
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2,
    CFA_ADVANCE_4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER,
    CFA_RECALL,
    CFA_DEFINE,
    CFA_DEFINE_REGISTER,
    CFA_DEFINE_OFFSET,
    CFA_DEFINE_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_SIGNED,
    CFA_SIGNS_RETURN = 0x2d,
    CFA_ARGUMENT_BYTES,
    OP_DEREFERENCE = 0x06,
    OP_FRAME_POINTER_PLUS = 0x70 + CPU_DWARF_FP,
};

enum base { UNCHANGED, LOST, FROM_CFA, FROM_SP, FROM_FP };

struct rule {
    enum base base;
    intptr_t offset;
};

/* The CFA is the stack pointer of the caller. The other two rules say where a register is saved. */
struct rules {
    struct rule cfa, fp, return_address;
    bool cfa_is_saved; /* as in a function that aligns its stack */
};

struct machine {
    const uint8_t *at;
    uintptr_t address, code_unit, return_column;
    intptr_t data_unit;
    struct rules now, initial, remembered[MAX_REMEMBERED];
    unsigned depth;
};

/* A search is slow, and the next sample mostly finds the same stack. */
static _Thread_local struct search_result {
    uintptr_t sp, slot, return_address;
} last_search;

static uintptr_t read_unsigned(struct machine *machine)
{
    return unwind_read_number(&machine->at, false);
}

static intptr_t read_signed(struct machine *machine)
{
    return (intptr_t)unwind_read_number(&machine->at, true);
}

static uintptr_t read_fixed(struct machine *machine, unsigned bytes)
{
    uintptr_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value |= (uintptr_t)*machine->at++ << 8 * i;
    return value;
}

/* The only expressions that are understood: the frame pointer plus a number, and what is there. */
static struct rule read_expression(struct machine *machine, bool dereferences)
{
    size_t bytes = read_unsigned(machine);
    const uint8_t *end = machine->at + bytes;
    struct rule rule = { LOST, 0 };
    if (bytes > 1 && *machine->at++ == OP_FRAME_POINTER_PLUS) {
        rule.offset = read_signed(machine);
        if (machine->at + dereferences == end && (!dereferences || end[-1] == OP_DEREFERENCE))
            rule.base = FROM_FP;
    }
    machine->at = end;
    return rule;
}

static enum base base_of(uintptr_t column)
{
    return column == CPU_DWARF_SP ? FROM_SP : column == CPU_DWARF_FP ? FROM_FP : LOST;
}

static void set_rule(struct machine *machine, uintptr_t column, struct rule rule)
{
    if (column == CPU_DWARF_FP)
        machine->now.fp = rule;
    else if (column == machine->return_column)
        machine->now.return_address = rule;
}

static void set_saved(struct machine *machine, uintptr_t column, bool is_signed)
{
    intptr_t units = (intptr_t)unwind_read_number(&machine->at, is_signed);
    set_rule(machine, column, (struct rule){ FROM_CFA, units * machine->data_unit });
}

static void restore(struct machine *machine, uintptr_t column)
{
    set_rule(machine, column,
             column == CPU_DWARF_FP ? machine->initial.fp : machine->initial.return_address);
}

static void obey_register_rule(struct machine *machine, uint8_t operation)
{
    uintptr_t column = read_unsigned(machine);
    if (operation == CFA_OFFSET_EXTENDED || operation == CFA_OFFSET_SIGNED)
        set_saved(machine, column, operation == CFA_OFFSET_SIGNED);
    else if (operation == CFA_RESTORE_EXTENDED)
        restore(machine, column);
    else if (operation == CFA_EXPRESSION)
        set_rule(machine, column, read_expression(machine, false));
    else
        set_rule(machine, column,
                 (struct rule){ operation == CFA_SAME_VALUE ? UNCHANGED : LOST, 0 });
    if (operation == CFA_REGISTER)
        read_unsigned(machine);
}

static void obey_cfa_rule(struct machine *machine, uint8_t operation)
{
    struct rules *now = &machine->now;
    now->cfa_is_saved = operation == CFA_DEFINE_EXPRESSION;
    if (now->cfa_is_saved)
        now->cfa = read_expression(machine, true);
    if (operation == CFA_DEFINE || operation == CFA_DEFINE_REGISTER)
        now->cfa.base = base_of(read_unsigned(machine));
    if (operation == CFA_DEFINE || operation == CFA_DEFINE_OFFSET)
        now->cfa.offset = (intptr_t)read_unsigned(machine);
}

static bool obey(struct machine *machine)
{
    uint8_t operation = *machine->at++, operand = operation & CFA_OPERAND;
    if (operation >= CFA_RESTORE)
        restore(machine, operand);
    else if (operation >= CFA_OFFSET)
        set_saved(machine, operand, false);
    else if (operation >= CFA_ADVANCE)
        machine->address += operand * machine->code_unit;
    else if (operation >= CFA_ADVANCE_1 && operation <= CFA_ADVANCE_4)
        machine->address +=
            read_fixed(machine, 1U << (operation - CFA_ADVANCE_1)) * machine->code_unit;
    else if ((operation >= CFA_OFFSET_EXTENDED && operation <= CFA_REGISTER) ||
             operation == CFA_EXPRESSION || operation == CFA_OFFSET_SIGNED)
        obey_register_rule(machine, operation);
    else if (operation >= CFA_DEFINE && operation <= CFA_DEFINE_EXPRESSION)
        obey_cfa_rule(machine, operation);
    else if (operation == CFA_REMEMBER && machine->depth < MAX_REMEMBERED)
        machine->remembered[machine->depth++] = machine->now;
    else if (operation == CFA_RECALL && machine->depth)
        machine->now = machine->remembered[--machine->depth];
    else if (operation == CFA_ARGUMENT_BYTES)
        read_unsigned(machine);
    else
        return operation == CFA_NOP || operation == CFA_SIGNS_RETURN;
    return true;
}

/* Both kinds of entry have extra data, with its length, before their instructions. */
static bool run(struct machine *machine, const uint8_t *end, uintptr_t pc)
{
    size_t extra_bytes = read_unsigned(machine);
    for (machine->at += extra_bytes; machine->at < end && machine->address <= pc;)
        if (!obey(machine))
            return false;
    return true;
}

static const uint8_t *end_of_entry(const uint8_t *entry)
{
    return entry + sizeof(uint32_t) + *(const uint32_t *)entry;
}

static bool find_rules(struct unwind_entry_place place, uintptr_t pc, struct rules *rules)
{
    enum { COMMON_FIELDS_AT = 9, OWN_EXTRA_AT = 16 };
    struct machine machine = { .at = place.common + COMMON_FIELDS_AT, .address = place.function };
    if (*machine.at != 'z')
        return false;
    while (*machine.at++)
        continue;
    machine.code_unit = read_unsigned(&machine);
    machine.data_unit = read_signed(&machine);
    machine.return_column = read_unsigned(&machine);
    if (!run(&machine, end_of_entry(place.common), pc))
        return false;
    machine.initial = machine.now;
    machine.at = place.own + OWN_EXTRA_AT;
    bool is_understood = run(&machine, end_of_entry(place.own), pc);
    *rules = machine.now;
    return is_understood;
}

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

static uintptr_t address_by(struct rule rule, const struct frame *frame, uintptr_t cfa)
{
    uintptr_t base = rule.base == FROM_CFA  ? cfa
                     : rule.base == FROM_SP ? frame->sp
                     : rule.base == FROM_FP ? frame->links.fp
                                            : 0;
    return base ? base + (uintptr_t)rule.offset : 0;
}

static uintptr_t value_by(struct rule rule, struct frame *frame, uintptr_t cfa, uintptr_t unchanged)
{
    return rule.base == UNCHANGED ? unchanged : load(frame, address_by(rule, frame, cfa));
}

/* A hooked function that ends by jumping to another leaves one stub behind the other. */
static bool enter(struct frame *frame, uintptr_t pc, uintptr_t sp)
{
    struct code_place place;
    if (moved_code_find(pc, &place)) {
        pc = place.address;
        sp += place.stack_bytes;
    }
    while (detour_stub_origin(pc, &place)) {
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

static enum outcome step_by_table(struct frame *frame)
{
    struct unwind_entry_place place = unwind_table_entry_at(frame->module.dlfo_eh_frame, frame->pc);
    struct rules rules;
    if (!place.own || !find_rules(place, frame->pc, &rules) || rules.cfa.base == LOST)
        return NO_RULES;
    if (rules.return_address.base == LOST)
        return OUTERMOST;
    uintptr_t cfa = address_by(rules.cfa, frame, 0);
    cfa = rules.cfa_is_saved ? load(frame, cfa) : cfa;
    if (cfa < frame->sp)
        return ASTRAY;
    uintptr_t return_address = value_by(rules.return_address, frame, cfa, frame->links.lr);
    frame->links = (struct cpu_links){ .fp = value_by(rules.fp, frame, cfa, frame->links.fp) };
    frame->function = place.function;
    return enter_caller(frame, return_address, cfa) ? STEPPED : ASTRAY;
}

/* A jump changes no register, so the rules at its target hold. Neither a PLT nor the padding
 * through which some hooks go has any that we read. */
static bool step_by_jump(struct frame *frame)
{
    struct frame target = *frame;
    uintptr_t address = frame->is_caller ? 0 : branch_jump_target(frame->pc);
    if (!address || !enter(&target, address, frame->sp) || step_by_table(&target) != STEPPED)
        return false;
    *frame = target;
    return true;
}

static bool leads_on(struct frame frame)
{
    enum outcome outcome = STEPPED;
    for (unsigned steps = 0; outcome == STEPPED && steps < CONVINCING_STEPS; steps++)
        outcome = step_by_table(&frame);
    return outcome == STEPPED || outcome == OUTERMOST;
}

/* A thread's stack ends below its thread pointer. What lies beyond may be unmapped at any time. */
static struct span searched_stack(uintptr_t sp)
{
    struct span stack = { sp, sp + SEARCHED_BYTES };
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
    return span_has(span_of_module(frame), within_call(word)) || detour_stub_origin(word, &stub);
}

/* Earlier calls leave their return addresses behind. Most show that they called something else. */
static bool may_have_called(const struct frame *frame, uintptr_t return_address)
{
    if (!branch_returns_to(return_address))
        return false;
    uintptr_t callee = branch_call_target(return_address);
    return !callee || (span_has(span_of_module(frame), callee) &&
                       !unwind_table_entry_at(frame->module.dlfo_eh_frame, callee).own);
}

static bool enter_by_slot(struct frame *frame, uintptr_t slot)
{
    frame->links.lr = frame->function = 0;
    frame->follows_gap = true;
    return enter_caller(frame, load(frame, slot), slot + sizeof slot);
}

/* Returns the place of the return address, or 0. */
static uintptr_t search(struct frame *frame)
{
    struct span stack = searched_stack(frame->sp);
    unsigned tried = 0;
    for (uintptr_t at = stack.start; at < stack.end && tried < MAX_CANDIDATES; at += sizeof at) {
        uintptr_t word = load(frame, at);
        if (frame->readable_page != (at & -SMALL_PAGE))
            break;
        if (!is_candidate(frame, word))
            continue;
        struct frame caller = *frame;
        if (may_have_called(frame, within_call(word) + 1) && enter_by_slot(&caller, at) &&
            leads_on(caller))
            return at;
        tried++;
    }
    return 0;
}

static bool step_by_search(struct frame *frame)
{
    struct search_result found = last_search;
    if (found.sp != frame->sp || !is_candidate(frame, found.return_address) ||
        load(frame, found.slot) != found.return_address) {
        found.slot = search(frame);
        last_search = (struct search_result){ frame->sp, found.slot, load(frame, found.slot) };
    }
    return found.slot && enter_by_slot(frame, found.slot);
}

bool frame_step_to_caller(struct frame *frame)
{
    enum outcome outcome = step_by_table(frame);
    if (outcome == ASTRAY && frame->follows_gap)
        last_search.sp = 0;
    return outcome == STEPPED ||
           (outcome == NO_RULES && (step_by_jump(frame) || step_by_search(frame)));
}

bool frame_leave_initialiser(struct frame *frame)
{
    uintptr_t slot = frame->sp + sizeof(uintptr_t);
    return enter_caller(frame, load(frame, slot), slot + sizeof(uintptr_t));
}
