/* Holds whole walks against libgcc's unwinder, and feeds them damaged stacks. */
#include "base/memory.h"
#include "random_calls.h"
#include "unit.h"
#include "unwind/backtrace.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 1 << 14, MOST_VISITED = BACKTRACE_INNER_FRAMES + BACKTRACE_OUTER_FRAMES };
enum { WORD = sizeof(uintptr_t) };

struct trace {
    unsigned count, gaps, after_gap;
    enum frame_kind cut;
    uintptr_t pcs[MOST_FRAMES], sps[MOST_FRAMES];
};

static struct span own_stack;
static struct trace ours, theirs;
static struct outer_end outer_end;
static unsigned frames_compared;

static void add_ours(const struct frame *frame, void *context)
{
    struct trace *trace = context;
    trace->gaps += frame->follows_gap;
    trace->after_gap = frame->follows_gap ? trace->count : trace->after_gap;
    trace->sps[trace->count] = frame->sp;
    trace->pcs[trace->count++] = frame->pc;
}

static _Unwind_Reason_Code add_theirs(struct _Unwind_Context *context, void *unused)
{
    int is_interrupted;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted);
    (void)unused;
    if (pc)
        theirs.pcs[theirs.count++] = pc - !is_interrupted;
    return _URC_NO_REASON;
}

static void follow(struct walk *walk, struct trace *trace)
{
    trace->count = trace->gaps = 0;
    trace->cut = backtrace_visit(walk, &outer_end, add_ours, trace);
}

/* The first frames differ, since they are two calls in this function. */
static __attribute__((noinline)) void trace_both_ways(void)
{
    struct walk walk;
    assert_true(walk_from_here(&walk, own_stack));
    follow(&walk, &ours);
    theirs.count = 0;
    _Unwind_Backtrace(add_theirs, NULL);
    ours.pcs[0] = theirs.pcs[0];
}

static void assert_same_stack(void)
{
    assert_int_equal(ours.cut, 0);
    assert_int_equal(ours.gaps, 0);
    assert_int_equal(ours.count, theirs.count);
    assert_memory_equal(ours.pcs, theirs.pcs, ours.count * WORD);
    frames_compared += ours.count;
}

static void random_stacks_are_as_libgcc_finds_them(void **state)
{
    (void)state;
    frames_compared = 0;
    for (int i = 0; i < 3000; i++) {
        random_calls_to(trace_both_ways, random_below(40), random_below(CONTEXT_CALLS + 1));
        assert_same_stack();
    }
    assert_true(frames_compared > 100000);
}

/* The second walk of a very deep one resumes where the first has been. */
static void trace_twice(void)
{
    outer_end.steps = 0;
    for (volatile int walks = 0; walks < 2; walks++)
        trace_both_ways();
}

static void a_deep_stack_keeps_both_its_ends(void **state)
{
    unsigned with_gap = 0;
    (void)state;
    for (int i = 0; i < 300; i++) {
        random_calls_to(trace_twice, 100 + random_below(i % 2 ? 150 : 1200), PLAIN_CALLS);
        if (!ours.gaps) {
            assert_same_stack();
            continue;
        }
        unsigned outer = ours.count - ours.after_gap;
        with_gap++;
        assert_int_equal(ours.cut, 0);
        assert_int_equal(ours.after_gap, BACKTRACE_INNER_FRAMES);
        assert_in_range(outer, 2, BACKTRACE_OUTER_FRAMES);
        assert_true(theirs.count > ours.count);
        assert_memory_equal(ours.pcs, theirs.pcs, BACKTRACE_INNER_FRAMES * WORD);
        assert_memory_equal(ours.pcs + ours.after_gap, theirs.pcs + theirs.count - outer,
                            outer * WORD);
    }
    assert_in_range(with_gap, 100, 290);
}

/* A real stack, moved to between pages that cannot be read. */
static struct {
    struct span span;
    ucontext_t context;
} copy;

static void copy_words(uintptr_t *to, const uintptr_t *from, size_t count, struct span real)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] +
                (from[i] - real.start <= real.end - real.start ? copy.span.end - real.end : 0);
}

static void take_copy(int number, siginfo_t *info, void *context)
{
    struct cpu_registers registers;
    (void)number, (void)info;
    cpu_context_registers(context, &registers);
    struct span real = { registers.at[CPU_DWARF_SP] & -(uintptr_t)SMALL_PAGE,
                         (own_stack.end | (SMALL_PAGE - 1)) + 1 };
    copy_words((uintptr_t *)(copy.span.end - (real.end - real.start)), (uintptr_t *)real.start,
               (real.end - real.start) / WORD, real);
    copy_words((uintptr_t *)&copy.context, context, sizeof copy.context / WORD, real);
}

static void interrupt(void)
{
    sigaction(SIGPROF, &(struct sigaction){ .sa_sigaction = take_copy, .sa_flags = SA_SIGINFO },
              NULL);
    raise(SIGPROF);
}

static void walk_copy(struct trace *trace, bool is_own)
{
    struct walk walk;
    walk_from_context(&walk, is_own ? copy.span : own_stack, &copy.context);
    follow(&walk, trace);
}

/* Leaves its frames in `theirs`. */
static void copy_a_random_stack(void)
{
    enum { BYTES = 1 << 20, GUARD = 1 << 16 };
    if (!copy.span.start) {
        char *pages = mmap(NULL, BYTES + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(mprotect(pages + GUARD, BYTES, PROT_READ | PROT_WRITE), 0);
        copy.span = (struct span){ (uintptr_t)pages + GUARD, (uintptr_t)pages + GUARD + BYTES };
    }
    random_calls_to(interrupt, random_below(30), SIGNAL_CALLS);
    walk_copy(&theirs, true);
    assert_int_equal(theirs.cut, 0);
}

static uintptr_t random_word(void)
{
    uintptr_t frame = random_below(theirs.count), bits = (uintptr_t)mrand48() << 32 ^ mrand48();
    const uintptr_t words[] = {
        0,
        bits,
        bits >> 17,
        theirs.pcs[frame] + 1,
        theirs.pcs[frame] + random_below(8192) - 4096,
        theirs.sps[frame],
        theirs.sps[frame] + random_below(512) - 256,
        copy.span.end + random_below(64) - 32,
        (uintptr_t)&ours,
        -(uintptr_t)random_below(64),
    };
    return words[random_below(COUNT_OF(words))];
}

static void frames_within_the_damage_are_right_and_the_walk_ends(void **state)
{
    unsigned endings[FRAME_KINDS] = { 0 };
    (void)state;
    for (int i = 0; i < 4000; i++) {
        copy_a_random_stack();
        unsigned whole = 1 + random_below(theirs.count - 1), one_in = 1U << random_below(7);
        for (uintptr_t slot = theirs.sps[whole]; slot < copy.span.end; slot += WORD)
            if (!random_below(one_in))
                *(uintptr_t *)slot = random_word();
        walk_copy(&ours, i % 2);
        assert_in_range(ours.count, whole, MOST_VISITED);
        assert_memory_equal(ours.pcs, theirs.pcs, whole * WORD);
        endings[ours.cut]++;
    }
    assert_true(endings[0] > 100 && endings[FRAME_CUT_DAMAGED] > 1000);
}

static void no_registers_make_a_walk_fault(void **state)
{
    (void)state;
    for (int i = 0; i < 4000; i++) {
        copy_a_random_stack();
        uintptr_t *registers = (uintptr_t *)&copy.context.uc_mcontext;
        for (size_t j = 0; j < CPU_DWARF_PC + 2; j++)
            registers[j] = random_below(2) ? registers[j] : random_word();
        walk_copy(&ours, i % 2);
        assert_in_range(ours.count, 1, MOST_VISITED);
    }
}

static _Atomic bool is_done;

static void *take_pages_away(void *unused)
{
    for (bool is_open = false; !is_done || !is_open; is_open = !is_open)
        mprotect((void *)copy.span.start, copy.span.end - copy.span.start,
                 is_open ? PROT_NONE : PROT_READ | PROT_WRITE);
    return unused;
}

/* As when a coroutine's stack lies next to memory that another thread frees. */
static void a_stack_may_vanish_during_the_walk(void **state)
{
    unsigned whole = 0, cut = 0;
    pthread_t thread;
    (void)state;
    random_calls_to(interrupt, 20, PLAIN_CALLS);
    assert_int_equal(pthread_create(&thread, NULL, take_pages_away, NULL), 0);
    for (int i = 0; i < 20000 || whole < 20 || cut < 20; i++) {
        walk_copy(&ours, false);
        *(ours.cut ? &cut : &whole) += 1;
    }
    is_done = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(random_stacks_are_as_libgcc_finds_them),
        UNIT_TEST(a_deep_stack_keeps_both_its_ends),
        UNIT_TEST(frames_within_the_damage_are_right_and_the_walk_ends),
        UNIT_TEST(no_registers_make_a_walk_fault),
        UNIT_TEST(a_stack_may_vanish_during_the_walk),
    };
    (void)count;
    own_stack = (struct span){ (uintptr_t)arguments - (6 << 20), (uintptr_t)arguments };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
