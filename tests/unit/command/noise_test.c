/* The gate, on seeded times like those of a shared machine. */
#include "compare/answer.h"
#include "unit.h"

static struct difference wall_difference(const struct report *a, const struct report *b)
{
    const struct report *const runs[SIDES] = { a, b };
    return difference_in(runs, MEASURE_WALL, runs_are_twins(runs));
}

enum { RUNS = 5, PAIRS = 2000 };

static struct process_report process = { .host = (char[]){ "node" },
                                         .command = (char[]){ "a" },
                                         .code = (char[]){ "a" } };

struct machine {
    double jitter;      /* either way, as a share */
    double disturbed;   /* the chance that one of the runs takes up to twice as long */
    double clock_swing; /* either way, as a share */
};

static struct report series(struct machine machine, size_t count, double seconds)
{
    struct report report = { .processes = { &process, 1 } };
    size_t slow = random_between(0, 1) < machine.disturbed ? random_below((uint32_t)count) : count;
    for (size_t i = 0; i < count; i++) {
        double clock = 1 + random_between(-machine.clock_swing, machine.clock_swing);
        double time_s = seconds / clock * (1 + random_between(-machine.jitter, machine.jitter));
        *list_add(&report.runs) =
            (struct run_measures){ .amounts = { time_s * (i == slow ? random_between(1, 2) : 1) },
                                   .ghz = 3 * clock };
    }
    return report;
}

static struct difference difference_on(struct machine machine, size_t count, double slowdown)
{
    struct report a = series(machine, count, 1), b = series(machine, count, slowdown);
    struct difference difference = wall_difference(&a, &b);
    free(a.runs.at);
    free(b.runs.at);
    return difference;
}

static int failures_at_ten_percent(struct machine machine, double slowdown)
{
    int failures = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        struct report finished = { .runs = { &(struct run_measures){ .status = 0 }, 1 } };
        bool fails;
        free(
            answer_at_gate(&(struct comparison){ { &finished, &finished },
                                                 .change = difference_on(machine, RUNS, slowdown) },
                           0.1, &fails));
        failures += fails;
    }
    return failures;
}

static void the_gate_tells_a_regression_from_jitter_and_a_disturbed_run(void **state)
{
    const struct machine shared = { .jitter = 0.04, .disturbed = 0.5 };
    (void)state;
    assert_int_equal(failures_at_ten_percent(shared, 1), 0);
    assert_int_equal(failures_at_ten_percent(shared, 0.7), 0);
    assert_int_equal(failures_at_ten_percent(shared, 1.25), PAIRS);
}

static void a_swinging_clock_does_not_hide_a_regression(void **state)
{
    (void)state;
    assert_int_equal(failures_at_ten_percent((struct machine){ .clock_swing = 0.06 }, 1.25), PAIRS);
}

static void counted_work_bears_out_a_change_that_wide_noise_would_hide(void **state)
{
    static const double times_s[RUNS] = { 0.7, 0.8, 1, 1.3, 1.4 };
    struct run_measures measures[SIDES][RUNS];
    struct report a = { .processes = { &process, 1 }, .runs = { measures[SIDE_A], RUNS } }, b = a;
    (void)state;
    b.runs.at = measures[SIDE_B];
    for (int percent = 2; percent <= 25; percent += 23) {
        for (int i = 0; i < RUNS; i++) {
            a.runs.at[i] =
                (struct run_measures){ .amounts = { times_s[i], 0, 100 }, .counted_share = 1 };
            b.runs.at[i] =
                (struct run_measures){ .amounts = { 1.25 * times_s[i], 0, 100 + percent },
                                       .counted_share = 1 };
        }
        assert_int_equal(wall_difference(&a, &b).verdict,
                         percent == 25 ? VERDICT_MORE : VERDICT_SAME);
    }
}

static void wide_noise_is_seldom_taken_for_a_change(void **state)
{
    (void)state;
    assert_true(failures_at_ten_percent((struct machine){ .jitter = 0.3 }, 1) < PAIRS / 50);
}

static void more_runs_tell_less_apart(void **state)
{
    const struct machine quiet = { .jitter = 0.005 };
    (void)state;
    assert_int_equal(difference_on(quiet, 1, 1.08).verdict, VERDICT_SAME);
    assert_int_equal(difference_on(quiet, RUNS, 1.08).verdict, VERDICT_MORE);
    assert_int_equal(difference_on(quiet, RUNS, 0.965).verdict, VERDICT_SAME);
    assert_int_equal(difference_on(quiet, 20, 0.965).verdict, VERDICT_LESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_gate_tells_a_regression_from_jitter_and_a_disturbed_run),
        UNIT_TEST(a_swinging_clock_does_not_hide_a_regression),
        UNIT_TEST(counted_work_bears_out_a_change_that_wide_noise_would_hide),
        UNIT_TEST(wide_noise_is_seldom_taken_for_a_change),
        UNIT_TEST(more_runs_tell_less_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
