/* The remedy that the opening sentence gives, and the evidence on which it gives none. */
#include "findings/advice.h"
#include "unit.h"

enum { AVX2 = CPU_AVX | CPU_FMA, AVX512 = AVX2 | CPU_AVX512, MOST_FUNCTIONS = 5 };
enum { PEAK_PAGES = 1000 };

/* Functions that are all alike, each with the same share of the time. */
struct program {
    enum code_bound bound;
    enum work_measure width;
    size_t functions;
    double share;
};

/* It has 10 FLOPs a cycle, all its time in vectors, and an IPC of 2. */
static struct hot_function function_of(struct program program)
{
    static char name[] = "kernel";
    struct code_row row = {
        .tally = { .cpu_s = 1, .samples = 100, .flops_source = FLOPS_BY_CODE },
        .work[WORK_INSTRUCTIONS] = 2e9,
        .counted_s = 1,
    };
    row.tally.clock[CLOCK_BY_PROBE] = (struct clock_sum){ 1e9, 1, 1 };
    row.tally.kind_s[CODE_VECTOR] = 1;
    row.tally.flops = row.tally.code_flops = row.work[program.width] = 1e10;
    return (struct hot_function){ .name = name,
                                  .display_name = name,
                                  .module = name,
                                  .has_symbol = true,
                                  .share = program.share,
                                  .row = row,
                                  .limits.bound = program.bound };
}

static char *advice_on(struct hot_function *functions, size_t count, uint32_t features)
{
    struct process_report process = { .cpu.features = features,
                                      .row.tally = functions->row.tally,
                                      .max_rss_bytes = PEAK_PAGES * 4096 };
    return advice_for(&(struct report){
        .total = { .wall_s = 1, .tally = functions->row.tally },
        .efficiency.peak_flops_per_cycle = 16,
        .processes = { .at = &process, .count = 1 },
        .functions = { .at = functions, .count = count },
    });
}

static void assert_advice(struct hot_function function, const char *wanted)
{
    char *advice = advice_on(&function, 1, AVX2);
    assert_string_equal(advice, wanted);
    free(advice);
}

static void wider_vectors_are_advised_only_where_they_exist_and_can_help(void **state)
{
    static const struct {
        struct program program;
        uint32_t features;
        const char *remedy;
    } cases[] = {
        { { BOUND_BY_COMPUTE, WORK_256_FLOPS, 1, 0.9 }, AVX512, "256-bit code on an AVX-512 CPU" },
        { { BOUND_BY_COMPUTE, WORK_256_FLOPS, 5, 0.1 }, AVX512, "256-bit code on an AVX-512 CPU" },
        { { BOUND_BY_COMPUTE, WORK_128_FLOPS, 1, 0.2 }, AVX2, "128-bit code on an AVX2 CPU" },
        { { BOUND_BY_COMPUTE, WORK_128_FLOPS, 1, 0.9 }, AVX2, "runs SSE code on an AVX2 CPU" },
        { { BOUND_BY_COMPUTE, WORK_128_FLOPS, 1, 0.9 }, 0, "Only less arithmetic" },
        { { BOUND_BY_COMPUTE, WORK_256_FLOPS, 1, 0.9 }, AVX2, "Only less arithmetic" },
        { { BOUND_BY_COMPUTE, WORK_512_FLOPS, 1, 0.9 }, AVX512, "Only less arithmetic" },
        { { BOUND_BY_MEMORY, WORK_256_FLOPS, 1, 0.9 }, AVX512, "Move fewer bytes" },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct hot_function functions[MOST_FUNCTIONS];
        for (size_t j = 0; j < cases[i].program.functions; j++)
            functions[j] = function_of(cases[i].program);
        char *advice = advice_on(functions, cases[i].program.functions, cases[i].features);
        assert_contains(advice, cases[i].remedy);
        free(advice);
    }
}

static void a_remedy_that_the_figures_contradict_is_withheld(void **state)
{
    struct hot_function stalled = function_of((struct program){ 0, WORK_128_FLOPS, 1, 0.9 });
    struct hot_function slow =
        function_of((struct program){ BOUND_BY_COMPUTE, WORK_256_FLOPS, 1, 0.9 });
    struct hot_function in_libm = function_of((struct program){ 0, WORK_SCALAR_FLOPS, 1, 0.9 });
    (void)state;
    stalled.row.work[WORK_INSTRUCTIONS] = 0.5e9;
    assert_advice(stalled, "90% of the CPU time is in kernel.");
    slow.row.tally.flops = slow.row.tally.code_flops = slow.row.work[WORK_256_FLOPS] = 4e9;
    assert_advice(slow,
                  "90% of the CPU time is in kernel, bound by the vector units at 4.0 GFLOPS.");
    in_libm.module = (char[]){ "libm.so.6" };
    assert_advice(in_libm, "90% of the CPU time is in kernel, in the maths library.");
}

static void only_memory_that_is_faulted_in_again_can_be_reused(void **state)
{
    struct hot_function touch =
        function_of((struct program){ BOUND_BY_PAGE_FAULTS, WORK_256_FLOPS, 1, 0.9 });
    (void)state;
    touch.row.tally.page_faults = PEAK_PAGES;
    assert_advice(touch, "90% of the CPU time is in kernel, bound by page faults.");
    touch.row.tally.page_faults = 10 * PEAK_PAGES;
    assert_advice(touch,
                  "90% of the CPU time is in kernel, bound by page faults. Reuse memory, and "
                  "do not free it and allocate it anew.");
}

static void shares_are_those_of_the_tables(void **state)
{
    struct hot_function sse =
        function_of((struct program){ BOUND_BY_CACHE, WORK_128_FLOPS, 1, 0.8 });
    (void)state;
    assert_advice(function_of((struct program){ 0, WORK_256_FLOPS, 1, 0.625 }),
                  "63% of the CPU time is in kernel.");
    sse.row.tally.kind_s[CODE_VECTOR] = sse.row.tally.kind_s[CODE_OTHER] = 0.5;
    char *advice = advice_on(&sse, 1, AVX2);
    assert_contains(advice, "40% of the CPU time is in 128-bit vectors");
    free(advice);
}

static void functions_that_only_all_lists_do_not_change_it(void **state)
{
    static const double shares[MOST_FUNCTIONS] = { 0.14, 0.14, 0.14, 0.004, 0.004 };
    struct hot_function functions[MOST_FUNCTIONS];
    (void)state;
    for (size_t i = 0; i < MOST_FUNCTIONS; i++)
        functions[i] =
            function_of((struct program){ BOUND_BY_MEMORY, WORK_256_FLOPS, 1, shares[i] });
    char *advice = advice_on(functions, MOST_FUNCTIONS, AVX2);
    assert_contains(advice, "42% of the CPU time is in functions that are bound by main memory");
    free(advice);
}

/* The work comes in turns, with a sleep after each. The caller frees the result. */
static char *advice_on_run(struct synthetic_work work, double sleep_s, double end_s)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .cpu.features = AVX2 });
    work.seconds = 0.25;
    work.ghz = 2.5;
    synthetic_library(&record, "/lib/libkernel.so", work.code);
    synthetic_thread(&record, "solver", 0, 0);
    for (int turn = 0; turn < 10; turn++) {
        synthetic_work(&record, work);
        synthetic_sleep(&record, sleep_s);
    }
    synthetic_save(&record, ".");
    struct report report = report_of_window(0, end_s);
    char *advice = string_format("%s", report.advice ? report.advice : "");
    report_free(&report);
    return advice;
}

static void sleep_and_the_kernel_come_before_the_arithmetic(void **state)
{
    static const struct {
        struct synthetic_work work;
        double sleep_s, end_s;
        const char *opening;
    } cases[] = {
        { { .code = CODE_OTHER }, 0.76, INFINITY, "75% of the elapsed time is asleep." },
        { { .waiting = 0.8 }, 0, INFINITY, "100% of the CPU time is in" },
        { { .system = 0.7 }, 0, INFINITY, "70% of the CPU time is in the kernel." },
        { { .system = 0.7 }, 0, 1, "70% of the CPU time is in the kernel." },
        { { .system = 0.7, .code = CODE_SPIN }, 0, INFINITY, "" },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *advice = advice_on_run(cases[i].work, cases[i].sleep_s, cases[i].end_s);
        if (*cases[i].opening)
            assert_contains(advice, cases[i].opening);
        else
            assert_string_equal(advice, "");
        free(advice);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(wider_vectors_are_advised_only_where_they_exist_and_can_help),
        UNIT_TEST(a_remedy_that_the_figures_contradict_is_withheld),
        UNIT_TEST(only_memory_that_is_faulted_in_again_can_be_reused),
        UNIT_TEST(shares_are_those_of_the_tables),
        UNIT_TEST(functions_that_only_all_lists_do_not_change_it),
        UNIT_TEST(sleep_and_the_kernel_come_before_the_arithmetic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
