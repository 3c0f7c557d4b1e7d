/* Each test changes one thing between two runs, and the comparison must blame just that. */
#include "compare/answer.h"
#include "compare/causes.h"
#include "unit.h"

static const struct synthetic_work usual = {
    .seconds = 2, .ghz = 2.5, .gflops = 36, .code = CODE_VECTOR
};
static const struct synthetic_work set_up = { .seconds = 1, .ghz = 2.5 };

static struct report runs[SIDES];
static struct comparison comparison;

static struct synthetic begin(void)
{
    return synthetic_begin((struct synthetic_process){ .pmu = "bdw_ep", .flops = FLOPS_COUNTERS });
}

/* Both sides use one file name, so B replaces A. */
static void finish(struct synthetic *record, enum side side)
{
    runs[side] = save_and_report(record);
    if (side == SIDE_B)
        comparison_make(&comparison, &runs[SIDE_A], &runs[SIDE_B], MEASURE_WALL);
}

static void run(enum side side, unsigned threads, struct synthetic_work work)
{
    struct synthetic record = begin();
    for (unsigned i = 0; i < threads; i++) {
        synthetic_thread(&record, "solver", i, 0);
        synthetic_work(&record, work);
    }
    finish(&record, side);
}

static int leave(void **state)
{
    comparison_free(&comparison);
    report_free(&runs[SIDE_A]);
    report_free(&runs[SIDE_B]);
    return unit_leave(state);
}

static void expect_answer(const char *part)
{
    char *answer = answer_of(&comparison);
    assert_contains(answer, part);
    free(answer);
}

static void expect_change(enum factor cause, double wanted)
{
    struct ratios change = pair_ratios(&comparison.total);
    assert_int_equal(cause_in_rate(&comparison, &comparison.total), cause);
    assert_near(change.mflops, wanted, 0.01);
    for (enum factor factor = 0; factor < FACTORS; factor++)
        assert_near(change.factors[factor], factor == cause ? wanted : 1, 0.01);
}

static void throttling_is_put_down_to_the_clock(void **state)
{
    struct synthetic_work throttled = usual;
    (void)state;
    throttled.ghz = 0.363;
    throttled.gflops = 126.0 / 24;
    run(SIDE_A, 24, usual);
    run(SIDE_B, 24, throttled);
    expect_change(FACTOR_CLOCK, 0.1455);
    assert_contains(finding_of(comparison.findings, "low-clock"), "In B: ");
}

static void stops_are_put_down_to_the_clock(void **state)
{
    struct synthetic_work throttled = usual;
    (void)state;
    throttled.stopped = 0.855;
    throttled.gflops = 0.145 * usual.gflops;
    run(SIDE_A, 2, usual);
    run(SIDE_B, 2, throttled);
    expect_change(FACTOR_CLOCK, 0.145);
    assert_contains(finding_of(comparison.findings, "duty-cycle"), "In B: ");
}

static void better_code_is_put_down_to_flops_per_cycle(void **state)
{
    struct synthetic_work scalar = usual;
    (void)state;
    scalar.gflops = usual.gflops / 8;
    run(SIDE_A, 2, scalar);
    run(SIDE_B, 2, usual);
    expect_change(FACTOR_PER_CYCLE, 8);
}

static void waiting_is_put_down_to_time_on_cpu(void **state)
{
    struct synthetic_work crowded = usual;
    (void)state;
    crowded.waiting = 0.5;
    run(SIDE_A, 2, usual);
    run(SIDE_B, 2, crowded);
    expect_change(FACTOR_ON_CPU, 0.5);
}

static void extra_threads_are_named_and_stand_alone(void **state)
{
    (void)state;
    run(SIDE_A, 2, usual);
    run(SIDE_B, 3, usual);
    assert_int_equal(cause_in_rate(&comparison, &comparison.total), CAUSE_THREADS);
    expect_answer("B runs on 3 threads, and A on 2.");
    assert_int_equal(comparison.threads.count, 3);
    assert_near(pair_ratios(&comparison.threads.at[1]).mflops, 1, 0.01);
    assert_true(isnan(pair_mflops(&comparison.threads.at[2], SIDE_A)));
    assert_true(isnan(pair_ratios(&comparison.threads.at[2]).mflops));
}

static void solve_from(enum side side, int first_length_s)
{
    struct synthetic record = begin();
    struct synthetic_work solve = usual;
    synthetic_thread(&record, "solver", 0, 0);
    for (int length_s = first_length_s; length_s <= 3; length_s++) {
        solve.seconds = length_s;
        synthetic_work(&record, set_up);
        synthetic_work(&record, solve);
    }
    finish(&record, side);
}

static void unlike_numbers_of_solves_are_paired_by_their_flops(void **state)
{
    (void)state;
    solve_from(SIDE_A, 1);
    solve_from(SIDE_B, 2);
    assert_false(comparison.phases.at[0].is_in[SIDE_B]);
    assert_near(pair_wall_s(&comparison.phases.at[1], SIDE_B), 2, 0.05);
    assert_near(pair_ratios(&comparison.phases.at[2]).wall, 1, 0.05);
    assert_int_equal(cause_in_rate(&comparison, &comparison.compute), CAUSE_NONE);
    assert_non_null(finding_of(comparison.findings, "different-work"));
}

static void extra_hosts_are_named(void **state)
{
    struct synthetic_work half = usual;
    (void)state;
    half.seconds /= 2;
    run(SIDE_A, 1, usual);
    struct synthetic other = synthetic_begin(
        (struct synthetic_process){ "other", .pmu = "bdw_ep", .flops = FLOPS_COUNTERS });
    synthetic_thread(&other, "solver", 0, 0);
    synthetic_work(&other, half);
    synthetic_save(&other, ".");
    run(SIDE_B, 1, half);
    assert_int_equal(cause_in_rate(&comparison, &comparison.total), CAUSE_HOSTS);
    expect_answer("B runs on 2 hosts, and A on 1. B does the same FLOPs, faster.");
}

static void a_change_within_the_noise_has_no_cause(void **state)
{
    struct synthetic_work again = usual;
    (void)state;
    again.seconds *= 1.06;
    again.gflops /= 1.06;
    run(SIDE_A, 2, usual);
    run(SIDE_B, 2, again);
    assert_int_equal(comparison.change.verdict, VERDICT_SAME);
    assert_int_equal(cause_in_rate(&comparison, &comparison.total), CAUSE_NONE);
    assert_int_equal(cause_in_rate(&comparison, comparison.threads.at), CAUSE_NONE);
}

static void less_work_is_not_taken_for_speed(void **state)
{
    struct synthetic_work brief = usual;
    (void)state;
    brief.seconds /= 4;
    brief.gflops *= 0.52;
    run(SIDE_A, 1, usual);
    run(SIDE_B, 1, brief);
    expect_answer("B is faster: 0.500 s against 2.000 s, or 0.25 times A's time.");
    expect_answer("does less work: 0.13 times the FLOPs, at 0.52 times the rate.");
    assert_int_equal(cause_in_rate(&comparison, &comparison.total), CAUSE_NONE);
}

static void the_same_work_in_less_time_is_speed(void **state)
{
    struct synthetic_work quick = usual;
    (void)state;
    quick.seconds /= 2;
    quick.gflops *= 2;
    run(SIDE_A, 1, usual);
    run(SIDE_B, 1, quick);
    expect_answer("does the same FLOPs, faster.");
    expect_change(FACTOR_PER_CYCLE, 2);
}

/* One thread sets up or sleeps, and then four solve. */
static void set_up_then_solve(enum side side, double set_up_s, double sleep_s, double solve_s)
{
    struct synthetic record = begin();
    struct synthetic_work first = set_up, solve = usual;
    first.seconds = set_up_s;
    first.code = CODE_OTHER;
    solve.seconds = solve_s;
    synthetic_library(&record, "/lib/libsetup.so", first.code);
    synthetic_library(&record, "/lib/libsolve.so", solve.code);
    for (unsigned i = 0; i < 4; i++) {
        synthetic_thread(&record, "solver", i, i ? set_up_s + sleep_s : 0);
        if (!i) {
            synthetic_work(&record, first);
            synthetic_sleep(&record, sleep_s);
        }
        synthetic_work(&record, solve);
    }
    finish(&record, side);
}

static void serial_work_outranks_as_much_cpu_time_in_parallel(void **state)
{
    (void)state;
    set_up_then_solve(SIDE_A, 1, 0, 1);
    set_up_then_solve(SIDE_B, 2, 0, 1.5);
    assert_contains(comparison.ranking.at[0]->name, "libsetup.so");
    assert_near(pair_change_s(comparison.ranking.at[0]), 1, 0.02);
    assert_near(pair_change_s(comparison.ranking.at[1]), 0.5, 0.02);
}

static void sleep_is_ranked_with_the_functions(void **state)
{
    (void)state;
    set_up_then_solve(SIDE_A, 1, 0, 1);
    set_up_then_solve(SIDE_B, 1.5, 2, 1);
    assert_int_equal(comparison.ranking.at[0]->kind, PART_WAIT);
    assert_near(pair_change_s(comparison.ranking.at[0]), 2, 0.02);
    expect_answer("The largest loss is in sleep or I/O");
}

#define COMPARISON_TEST(function) cmocka_unit_test_setup_teardown(function, unit_enter, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        COMPARISON_TEST(throttling_is_put_down_to_the_clock),
        COMPARISON_TEST(stops_are_put_down_to_the_clock),
        COMPARISON_TEST(better_code_is_put_down_to_flops_per_cycle),
        COMPARISON_TEST(waiting_is_put_down_to_time_on_cpu),
        COMPARISON_TEST(extra_threads_are_named_and_stand_alone),
        COMPARISON_TEST(extra_hosts_are_named),
        COMPARISON_TEST(a_change_within_the_noise_has_no_cause),
        COMPARISON_TEST(less_work_is_not_taken_for_speed),
        COMPARISON_TEST(the_same_work_in_less_time_is_speed),
        COMPARISON_TEST(serial_work_outranks_as_much_cpu_time_in_parallel),
        COMPARISON_TEST(sleep_is_ranked_with_the_functions),
        COMPARISON_TEST(unlike_numbers_of_solves_are_paired_by_their_flops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
