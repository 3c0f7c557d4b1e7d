/* Single-steps calls of many shapes. From every instruction, the walk must reach the caller. */
#include "isa/detour.h"
#include "isa/near_memory.h"
#include "loader/object_table.h"
#include "unit.h"
#include "unwind/eh_frame.h"
#include "unwind/walk.h"

#include <alloca.h>
#include <sys/mman.h>

enum { MAX_FRAMES = 32, TRAP_FLAG = 0x100 };

typedef long subject_fn(long);

subject_fn hooked_leaf, hooked_jumper, hooked_through_padding, table_less, hooked_table_less,
    wrong_table;

long call_stepping(long argument, subject_fn *subject);
extern const char after_subject[];

__asm__(".pushsection .text\n"
        ".macro begin name; .balign 16; .globl \\name; \\name:; .endm\n"

        /* Its frame is found by the frame pointer, which every callee must thus give back. */
        "begin call_stepping; .cfi_startproc\n"
        "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
        "pushf; orq $0x100, (%rsp); popf; call *%rsi\n"
        "after_subject: pop %rbp; .cfi_def_cfa %rsp, 8; ret; .cfi_endproc\n"

        "begin hooked_leaf; .cfi_startproc\n"
        "push %rbx; .cfi_def_cfa_offset 16; lea 1(%rdi), %rbx; mov %rbx, %rax\n"
        "pop %rbx; .cfi_def_cfa_offset 8; ret; .cfi_endproc\n"

        "begin hooked_jumper; .cfi_startproc\n"
        "add $1000, %rdi; jmp hooked_leaf; .cfi_endproc\n"

        /* The loop leads into its first five bytes. */
        "begin hooked_through_padding; .cfi_startproc\n"
        "xor %eax, %eax; 1: inc %eax; dec %edi; jnz 1b; ret; .cfi_endproc; .fill 7, 1, 0xcc\n"

        /* As in OpenBLAS, a large part of the stack is set aside and not written. */
        "begin table_less\n"
        "sub $20000, %rsp; lea 1(%rdi), %rax; add $20000, %rsp; ret\n"

        "begin wrong_table; .cfi_startproc\n"
        "push %rdi; push $0; lea 1(%rdi), %rax; pop %rdi; pop %rdi; ret; .cfi_endproc\n"

        "begin hooked_table_less\n"
        "lea 1000(%rdi), %rax; sub $999, %rax; ret\n"
        ".popsection");

static struct tally_of_steps {
    unsigned all, lost, in_stubs, in_moved_code, without_table;
} steps;

static struct span own_stack;
static uintptr_t outermost_callee; /* of call_stepping, where a test wants it checked */

/* It goes one further, which takes the right stack and frame pointers. */
static bool reaches_caller(const ucontext_t *context)
{
    struct walk walk;
    const struct frame *frame = &walk.frame;
    walk_from_context(&walk, own_stack, context);
    for (unsigned depth = 0; frame->pc + 1 != (uintptr_t)after_subject; depth++) {
        uintptr_t callee = frame->rule.function;
        if (depth == MAX_FRAMES || walk_step(&walk) != STEPPED || frame->follows_gap ||
            (frame->pc + 1 == (uintptr_t)after_subject && outermost_callee &&
             callee != outermost_callee))
            return false;
    }
    return frame->sp == frame_register(&walk, frame, CPU_DWARF_FP) && walk_step(&walk) == STEPPED;
}

static void on_step(int signal, siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;
    uintptr_t pc = cpu_context_pc(context);
    struct dl_find_object module;
    struct code_place place;
    (void)signal, (void)info;
    if (pc == (uintptr_t)after_subject) {
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    steps.all++;
    steps.lost += !reaches_caller(context);
    steps.in_stubs += return_stub_origin(pc, &place);
    steps.in_moved_code += moved_code_find(pc, &place);
    steps.without_table += !module_find_object((void *)pc, &module) &&
                           !eh_frame_entry_at(module.dlfo_eh_frame, pc).fde;
}

static long step_through(subject_fn *subject, long argument)
{
    steps = (struct tally_of_steps){ 0 };
    long result = call_stepping(argument, subject);
    outermost_callee = 0;
    assert_true(steps.all > 2);
    assert_int_equal(steps.lost, 0);
    return result;
}

/* A hook's tag is where its function goes on. */
void detour_entered(struct diverted_call *call)
{
    call->tag_then_target = *(const uintptr_t *)call->tag_then_target;
    call->return_stub = detour_return_stub(call->return_address);
}

void detour_returned(uintptr_t return_slot)
{
    (void)return_slot;
}

static struct detour hook(subject_fn *function, size_t bytes)
{
    struct hook {
        uint8_t thunk[DETOUR_THUNK_BYTES];
        uintptr_t original;
        struct origin origins[DETOUR_THUNK_ORIGINS];
    };
    struct module module;
    struct detour_survey survey;
    struct detour detour;
    uintptr_t entry = (uintptr_t)function;

    assert_null(instruction_load_decoder());
    assert_true(module_containing(entry, &module) && detour_survey_begin(&survey, &module, true));
    assert_null(detour_plan(&survey, entry, bytes, &detour));
    detour_survey_end(&survey);

    struct hook *hook = near_memory_map(module_extent(&module), sizeof *hook);
    assert_non_null(hook);
    struct moved_code moved = { { (uintptr_t)hook->thunk, (uintptr_t)&hook->original },
                                .origins = hook->origins };
    hook->original = detour_write_thunk(&detour, hook->thunk, &hook->original, &moved);
    assert_int_equal(mprotect(hook, sizeof *hook, PROT_READ | PROT_EXEC), 0);
    assert_true(moved_code_add(&moved));

    struct span code = module_code_at(&module, entry);
    struct mapping mapping = module_mapping_around(&module, code, entry);
    assert_true(patch_open(code, &mapping));
    assert_null(detour_install(&detour, hook->thunk, false));
    patch_close();
    return detour;
}

static subject_fn *volatile inner;

static __attribute__((noinline)) long call_inner(long argument)
{
    return inner(argument) + 1;
}

static __attribute__((noinline)) long with_sized_array(long count)
{
    volatile char *array = alloca((size_t)count);
    array[0] = 1;
    return call_inner(count) + array[0];
}

static int by_value(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static long sort(long first)
{
    int values[] = { (int)first, 3, 1, 2 };
    qsort(values, 4, sizeof *values, by_value);
    return values[0];
}

static void compiled_code_and_the_c_library(void **state)
{
    (void)state;
    inner = sort;
    assert_int_equal(sort(9), 1); /* so that qsort is bound */
    outermost_callee = (uintptr_t)with_sized_array;
    assert_int_equal(step_through(with_sized_array, 100), 3);
}

static void hooks_their_thunks_and_stubs(void **state)
{
    (void)state;
    hook(hooked_leaf, 0);
    inner = hooked_leaf;
    outermost_callee = (uintptr_t)call_inner;
    assert_int_equal(step_through(call_inner, 1), 3);
    assert_int_equal(steps.in_stubs, 3);
    assert_true(steps.in_moved_code > 2);

    hook(hooked_jumper, 0);
    assert_int_equal(step_through(hooked_jumper, 1), 1002);
    assert_int_equal(steps.in_stubs, 6);
}

static void a_hook_that_goes_through_padding(void **state)
{
    (void)state;
    assert_true(hook(hooked_through_padding, 0).springboard);
    assert_int_equal(step_through(hooked_through_padding, 3), 3);
    assert_int_equal(steps.without_table, 1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) long leave_stale_frames(long depth)
{
    volatile long room[100];
    room[0] = depth ? leave_stale_frames(depth - 1) : 0;
    return room[0];
}

static __attribute__((noinline)) void clear_stack(void)
{
    char room[32768];
    explicit_bzero(room, sizeof room);
}

static void assembly_with_no_table_above_stale_frames(void **state)
{
    (void)state;
    inner = table_less;
    clear_stack();
    leave_stale_frames(5);
    outermost_callee = (uintptr_t)call_inner;
    assert_int_equal(step_through(call_inner, 1), 3);
    assert_int_equal(steps.without_table, 4);

    hook(hooked_table_less, 14);
    assert_int_equal(step_through(hooked_table_less, 1), 2);
}

static void assembly_whose_table_misses_its_pushes(void **state)
{
    (void)state;
    inner = wrong_table;
    outermost_callee = (uintptr_t)call_inner;
    assert_int_equal(step_through(call_inner, (long)&steps), (long)&steps + 2);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(compiled_code_and_the_c_library),
        UNIT_TEST(hooks_their_thunks_and_stubs),
        UNIT_TEST(a_hook_that_goes_through_padding),
        UNIT_TEST(assembly_with_no_table_above_stale_frames),
        UNIT_TEST(assembly_whose_table_misses_its_pushes),
    };
    static char signal_stack[1 << 16]; /* so that signals do not overwrite stale frames */
    (void)count;
    own_stack = (struct span){ (uintptr_t)arguments - (4 << 20), (uintptr_t)arguments };
    sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof signal_stack }, NULL);
    sigaction(SIGTRAP,
              &(struct sigaction){ .sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK },
              NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
