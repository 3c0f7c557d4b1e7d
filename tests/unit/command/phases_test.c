/* Where compute phases begin and end. */
#include "unit.h"

static const double interval_s = 0.01, edge_tolerance_s = 0.015;
static const struct synthetic_work setting_up = { .seconds = 0.5, .ghz = 3, .code = CODE_OTHER };

static struct synthetic begin(enum flops_mode flops)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .flops = flops });
    synthetic_thread(&record, "main", 0, 0);
    return record;
}

static struct synthetic_work solving(double seconds, double gflops)
{
    return (struct synthetic_work){
        .seconds = seconds, .ghz = 3, .gflops = gflops, .code = CODE_VECTOR
    };
}

/* Each sample lands on vector or scalar arithmetic with these chances. */
static void work_in_mixed_code(struct synthetic *record, int samples, double vector, double scalar,
                               double gflops)
{
    for (int i = 0; i < samples; i++) {
        double draw = random_between(0, 1);
        struct synthetic_work work = { .seconds = interval_s, .ghz = 3, .gflops = gflops };
        work.code = draw < vector ? CODE_VECTOR : draw < vector + scalar ? CODE_SCALAR : CODE_OTHER;
        synthetic_work(record, work);
    }
}

/* Frees the report. */
static void assert_compute_phases(struct report report, const struct window *wanted, size_t count,
                                  double tolerance_s)
{
    size_t found = 0;
    list_each (phase, report.phases) {
        if (phase->kind != PHASE_COMPUTE || found++ >= count)
            continue;
        assert_true(fabs(phase->window.start_s - wanted[found - 1].start_s) <= tolerance_s);
        assert_true(fabs(phase->window.end_s - wanted[found - 1].end_s) <= tolerance_s);
    }
    assert_int_equal(found, count);
    report_free(&report);
}

/* Molecular dynamics: forces, then a rebuild of the neighbour lists with half the arithmetic. */
static void check_steady_loop(enum flops_mode flops, uint32_t threads, double vector, double scalar,
                              double gflops)
{
    struct synthetic record = begin(flops);
    for (uint32_t thread = 0; thread < threads; thread++) {
        if (thread)
            synthetic_thread(&record, "worker", thread, 0);
        for (int step = 0; step < 10; step++) {
            work_in_mixed_code(&record, 15, vector / 2, scalar / 2, gflops / 2);
            work_in_mixed_code(&record, 85, vector, scalar, gflops);
        }
    }
    assert_compute_phases(save_and_report(&record), &(struct window){ 0, 10 }, 1, 1);
}

static void a_steady_loop_is_one_phase(void **state)
{
    (void)state;
    for (uint32_t threads = 1; threads <= 2; threads++) {
        check_steady_loop(FLOPS_BLAS, threads, 0.1, 0.5, 0);
        check_steady_loop(FLOPS_BLAS, threads, 0, 0.4, 0);
        check_steady_loop(FLOPS_BLAS, threads, 0.4, 0.1, 0);
        check_steady_loop(FLOPS_COUNTERS, threads, 0.1, 0.5, 1.5);
    }
}

/* Chance makes so few samples in vector code look like a solver's bursts. */
static void a_brief_steady_loop_is_one_phase_nearly_always(void **state)
{
    enum { RUNS = 600, SAMPLES = 60 };
    int missed = 0;
    (void)state;
    for (int run = 0; run < RUNS; run++) {
        struct synthetic record = begin(FLOPS_BLAS);
        work_in_mixed_code(&record, SAMPLES, 0.25, 0.3, 0);
        struct report report = save_and_report(&record);
        missed += report.efficiency.compute_phases != 1 ||
                  report.efficiency.row.wall_s < 0.8 * SAMPLES * interval_s;
        report_free(&report);
    }
    assert_in_range(missed, 0, RUNS / 200);
}

static void a_few_stray_flops_make_no_phase(void **state)
{
    struct synthetic record = begin(FLOPS_COUNTERS);
    (void)state;
    work_in_mixed_code(&record, 30, 0, 0, 0);
    work_in_mixed_code(&record, 30, 0, 0, 1e-6);
    work_in_mixed_code(&record, 30, 0, 0, 0);
    assert_compute_phases(save_and_report(&record), NULL, 0, 0);
}

static void solves_stand_out_from_a_set_up_with_scalar_arithmetic(void **state)
{
    (void)state;
    for (int is_counted = 0; is_counted < 2; is_counted++) {
        struct synthetic record = begin(is_counted ? FLOPS_COUNTERS : FLOPS_BLAS);
        for (int solve = 0; solve < 2; solve++) {
            work_in_mixed_code(&record, 20, 0, 0.5, 0.3 * is_counted);
            synthetic_work(&record, solving(0.3, 40 * is_counted));
        }
        assert_compute_phases(save_and_report(&record),
                              (struct window[]){ { 0.2, 0.5 }, { 0.7, 1 } }, 2, edge_tolerance_s);
    }
}

static void a_window_moves_no_edge(void **state)
{
    struct synthetic record = begin(FLOPS_BLAS);
    (void)state;
    synthetic_work(&record, setting_up);
    synthetic_work(&record, solving(1, 0));
    synthetic_work(&record, setting_up);
    struct report whole = save_and_report(&record);
    struct window solve = whole.phases.at[1].window;
    assert_compute_phases(whole, &(struct window){ 0.5, 1.5 }, 1, edge_tolerance_s);
    for (int margin_ms = 0; margin_ms < 200; margin_ms += 13)
        assert_compute_phases(
            report_of_window(solve.start_s - margin_ms / 1e3, solve.end_s + margin_ms / 1e3),
            &solve, 1, 1e-6);
    assert_compute_phases(report_of_window(1, 1.52), &(struct window){ 1, solve.end_s }, 1, 1e-6);
}

static void a_short_window_of_a_long_run_has_sharp_edges(void **state)
{
    struct synthetic record = begin(FLOPS_COUNTERS);
    (void)state;
    synthetic_sleep(&record, 10000);
    synthetic_work(&record, setting_up);
    synthetic_work(&record, solving(0.3, 40));
    synthetic_work(&record, setting_up);
    synthetic_save(&record, ".");
    assert_compute_phases(report_of_window(10000, 10001), &(struct window){ 10000.5, 10000.8 }, 1,
                          edge_tolerance_s);
}

static void waiting_for_a_cpu_elsewhere_in_the_run_hides_no_solve(void **state)
{
    struct synthetic record = begin(FLOPS_BLAS);
    (void)state;
    synthetic_work(&record, solving(1, 0));
    synthetic_work(&record, (struct synthetic_work){
                                .seconds = 8, .ghz = 3, .code = CODE_OTHER, .waiting = 0.9 });
    synthetic_work(&record, setting_up);
    synthetic_work(&record, solving(0.15, 0));
    synthetic_work(&record, setting_up);
    assert_compute_phases(save_and_report(&record), (struct window[]){ { 0, 1 }, { 9.5, 9.65 } }, 2,
                          edge_tolerance_s);
}

/* The thread is off its CPU for 0.4 s, soon after its solve has begun. */
static struct report report_of_interrupted_solve(bool was_descheduled)
{
    struct synthetic record = begin(FLOPS_COUNTERS);
    synthetic_work(&record, setting_up);
    synthetic_work(&record, solving(0.05, 40));
    synthetic_sleep(&record, 0.4);
    record.thread->wait_ns += was_descheduled ? 400000000 : 0;
    synthetic_work(&record, solving(1, 40));
    synthetic_work(&record, setting_up);
    return save_and_report(&record);
}

static void a_solve_goes_on_while_its_thread_lacks_a_cpu_but_not_while_it_sleeps(void **state)
{
    (void)state;
    assert_compute_phases(report_of_interrupted_solve(true), &(struct window){ 0.5, 1.95 }, 1,
                          edge_tolerance_s);
    assert_compute_phases(report_of_interrupted_solve(false),
                          (struct window[]){ { 0.5, 0.55 }, { 0.95, 1.95 } }, 2, edge_tolerance_s);
}

static struct report report_of_paused_solve(bool is_sampled)
{
    struct synthetic record = begin(FLOPS_COUNTERS);
    synthetic_work(&record, setting_up);
    synthetic_work(&record, solving(1, 20));
    synthetic_work(
        &record, (struct synthetic_work){ .seconds = 0.11, .ghz = 3, .is_unsampled = !is_sampled });
    synthetic_work(&record, (struct synthetic_work){ .seconds = interval_s, .ghz = 3 });
    synthetic_work(&record, solving(1, 20));
    return save_and_report(&record);
}

static void a_stall_that_was_billed_as_cpu_time_splits_no_solve(void **state)
{
    (void)state;
    assert_compute_phases(report_of_paused_solve(false), &(struct window){ 0.5, 2.62 }, 1,
                          edge_tolerance_s);
    assert_compute_phases(report_of_paused_solve(true),
                          (struct window[]){ { 0.5, 1.5 }, { 1.62, 2.62 } }, 2, edge_tolerance_s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_steady_loop_is_one_phase),
        UNIT_TEST(a_brief_steady_loop_is_one_phase_nearly_always),
        UNIT_TEST(a_few_stray_flops_make_no_phase),
        UNIT_TEST(solves_stand_out_from_a_set_up_with_scalar_arithmetic),
        UNIT_TEST(a_window_moves_no_edge),
        UNIT_TEST(a_short_window_of_a_long_run_has_sharp_edges),
        UNIT_TEST(waiting_for_a_cpu_elsewhere_in_the_run_hides_no_solve),
        UNIT_TEST(a_solve_goes_on_while_its_thread_lacks_a_cpu_but_not_while_it_sleeps),
        UNIT_TEST(a_stall_that_was_billed_as_cpu_time_splits_no_solve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
