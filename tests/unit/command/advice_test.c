/* The opening sentence of a run with no cause. causes_test.c has those with one. */
#include "findings/advice.h"
#include "unit.h"

enum { AVX2 = CPU_AVX | CPU_FMA };

/* It has all its time in vectors, and the core's peak is 16 FLOPs a cycle. */
static struct hot_function kernel_of(enum code_bound bound, double flops_per_cycle)
{
    static char name[] = "kernel";
    struct code_row row = { .tally = {
                                .cpu_s = 1, .samples = 100, .flops_source = FLOPS_BY_BLAS } };
    row.tally.clock[CLOCK_BY_PROBE] = (struct clock_sum){ 1e9, 1, 1 };
    row.tally.kind_s[CODE_VECTOR] = 1;
    row.tally.flops = 1e9 * flops_per_cycle;
    return (struct hot_function){ .name = name,
                                  .display_name = name,
                                  .module = name,
                                  .has_symbol = true,
                                  .share = 0.625,
                                  .row = row,
                                  .limits.bound = bound };
}

static void assert_advice(struct hot_function function, const char *wanted)
{
    struct process_report process = { .cpu.features = AVX2, .row.tally = function.row.tally };
    char *advice = advice_for(&(struct report){
        .total = { .wall_s = 1, .tally = function.row.tally },
        .efficiency.peak_flops_per_cycle = 16,
        .processes = { .at = &process, .count = 1 },
        .functions = { .at = &function, .count = 1 },
    });
    assert_string_equal(advice, wanted);
    free(advice);
}

static void only_a_kernel_near_its_peak_has_little_to_gain(void **state)
{
    struct hot_function in_libm = kernel_of(BOUND_UNKNOWN, 1);
    (void)state;
    assert_advice(kernel_of(BOUND_BY_COMPUTE, 7), "63% of the CPU time is in kernel.");
    assert_advice(kernel_of(BOUND_BY_COMPUTE, 12),
                  "63% of the CPU time is in kernel, near the limit of the vector units at 12 "
                  "GFLOPS. There is little to gain there.");
    in_libm.module = (char[]){ "libm.so.6" };
    assert_advice(in_libm, "63% of the CPU time is in kernel, in the maths library.");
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
        UNIT_TEST(only_a_kernel_near_its_peak_has_little_to_gain),
        UNIT_TEST(sleep_and_the_kernel_come_before_the_arithmetic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
