/* Each test changes one thing between two runs, and the comparison must blame just that. */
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

static void extra_threads_stand_alone(void **state)
{
    (void)state;
    run(SIDE_A, 2, usual);
    run(SIDE_B, 3, usual);
    expect_change(FACTOR_ON_CPU, 1.5);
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

#define COMPARISON_TEST(function) cmocka_unit_test_setup_teardown(function, unit_enter, leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        COMPARISON_TEST(throttling_is_put_down_to_the_clock),
        COMPARISON_TEST(stops_are_put_down_to_the_clock),
        COMPARISON_TEST(better_code_is_put_down_to_flops_per_cycle),
        COMPARISON_TEST(waiting_is_put_down_to_time_on_cpu),
        COMPARISON_TEST(extra_threads_stand_alone),
        COMPARISON_TEST(unlike_numbers_of_solves_are_paired_by_their_flops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
