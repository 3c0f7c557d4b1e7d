/* A count is whole, a bound or n/a, by the share of sampled arithmetic that it covers. */
#include "compare/causes.h"
#include "report/functions/functions.h"
#include "unit.h"

static const double rounding = 1e-6;

static const struct synthetic_process light = { .pmu = "hsw_ep", .flops = FLOPS_BLAS };
static const struct synthetic_process automatic = { .pmu = "hsw_ep",
                                                    .flops = FLOPS_BLAS,
                                                    .adds_code = true };

static struct synthetic begin(struct synthetic_process process)
{
    struct synthetic record = synthetic_begin(process);
    synthetic_thread(&record, "solver", 0, 0);
    return record;
}

static struct synthetic_work integers(double seconds)
{
    return (struct synthetic_work){ .seconds = seconds, .ghz = 3 };
}

static struct synthetic_work loop(double seconds, uint16_t sample_flags)
{
    return (struct synthetic_work){
        .seconds = seconds, .ghz = 3, .code = CODE_VECTOR, .sample_flags = sample_flags
    };
}

/* It does 2e9 FLOPs a second. */
static struct synthetic_work counted_loop(double seconds)
{
    struct synthetic_work work = loop(seconds, SAMPLE_COUNTED);
    work.code_gflops = 2;
    return work;
}

static void blas_and_counted_code_add_up_in_every_row(void **state)
{
    struct synthetic record = begin(automatic);
    (void)state;
    synthetic_call(&record, "dgemm_", 3e10, loop(1, SAMPLE_IN_BLAS));
    synthetic_work(&record, integers(1));
    synthetic_call(&record, "smooth", 0, counted_loop(2));
    struct report report = save_and_report(&record);
    const struct tally *total = &report.total.tally, *smooth = &report.regions.at[0].row.tally;
    assert_near(tally_flops(total), 3.4e10, rounding);
    assert_near(tally_flops(&report.threads.at[0].row.tally), 3.4e10, rounding);
    assert_near(tally_flops(&report.efficiency.row.tally), 3.4e10, 0.01);
    assert_string_equal(tally_flops_source_name(total), "blas+code");
    assert_near(tally_coverage(total), 1, rounding);
    assert_null(tally_flops_bound_name(total));
    assert_near(tally_flops(smooth), 4e9, rounding);
    assert_near(tally_coverage(smooth), 1, rounding);
    assert_string_equal(tally_flops_source_name(smooth), "code");
    assert_string_equal(tally_flops_source_name(&report.regions.at[1].row.tally), "blas");
    assert_int_equal(report.findings.count, 0);
    report_free(&report);
}

static void a_thread_beside_a_blas_call_keeps_its_own_flops(void **state)
{
    struct synthetic record = begin(automatic);
    struct synthetic_work beside = counted_loop(1);
    (void)state;
    beside.helps_blas_call = true;
    synthetic_call(&record, "dgemm_", 3e10, loop(1, SAMPLE_IN_BLAS));
    synthetic_thread(&record, "other", 1, 0);
    synthetic_work(&record, beside);
    struct report report = save_and_report(&record);
    assert_near(tally_flops(&report.threads.at[0].row.tally), 3e10, rounding);
    assert_near(tally_flops(&report.threads.at[1].row.tally), 2e9, rounding);
    report_free(&report);
}

static struct report small_dgemm_beside(struct synthetic_process process,
                                        struct synthetic_work work)
{
    struct synthetic record = begin(process);
    synthetic_call(&record, "dgemm_", 1e8, loop(0.01, process.adds_code ? SAMPLE_IN_BLAS : 0));
    synthetic_work(&record, work);
    return save_and_report(&record);
}

static void a_small_dgemm_beside_a_big_loop_is_a_lower_bound(void **state)
{
    struct report report = small_dgemm_beside(light, loop(0.99, 0));
    (void)state;
    assert_string_equal(tally_flops_bound_name(&report.total.tally), "lower");
    assert_near(tally_coverage(&report.total.tally), 0.01, rounding);
    assert_true(isnan(report.efficiency.share_of_peak));
    assert_null(tally_flops_bound_name(&report.regions.at[0].row.tally));
    assert_contains(finding_of(report.findings, "flops-lower-bound"), "--flops auto");
    report_free(&report);
}

static void a_sample_after_a_call_does_not_make_the_call_partial(void **state)
{
    struct synthetic record = begin(light);
    (void)state;
    synthetic_call(&record, "dgesv_", 1e9, loop(0.03, 0));
    struct record_call *call = record.last_call;
    call->end_ticks += (call->end_ticks - call->start_ticks) / 4;
    synthetic_work(&record, loop(1, 0));
    synthetic_save(&record, ".");
    struct report report = report_of_window(0, 0.0375);
    assert_near(tally_flops(&report.total.tally), 1e9, rounding);
    assert_near(tally_coverage(&report.total.tally), 1, rounding);
    report_free(&report);
}

static void spinning_before_a_late_find_is_missed_only_on_a_shared_cpu(void **state)
{
    (void)state;
    for (int is_shared = 0; is_shared <= 1; is_shared++) {
        struct synthetic record = begin(automatic);
        struct synthetic_work spin = { .seconds = 1, .ghz = 3, .code = CODE_SPIN };
        struct synthetic_work found = counted_loop(3);
        spin.waiting = found.waiting = is_shared ? 0.5 : 0;
        synthetic_work(&record, spin);
        synthetic_work(&record, found);
        struct report report = save_and_report(&record);
        assert_near(tally_coverage(&report.total.tally), is_shared ? 0.75 : 1, 0.01);
        assert_int_equal(tally_flops_bound(&report.total.tally),
                         is_shared ? BOUND_LOWER : BOUND_NONE);
        report_free(&report);
    }
}

static void an_interpreter_that_is_found_late_has_missed_its_earlier_time(void **state)
{
    struct synthetic record = begin(automatic);
    struct synthetic_work found = integers(3);
    (void)state;
    found.code_gflops = 0.1;
    found.sample_flags = SAMPLE_COUNTED;
    synthetic_work(&record, integers(1));
    synthetic_count_from_now(&record, CODE_OTHER, 3e8);
    synthetic_work(&record, found);
    struct report report = save_and_report(&record);
    assert_near(tally_coverage(&report.total.tally), 0.75, 0.01);
    assert_int_equal(tally_flops_bound(&report.total.tally), BOUND_LOWER);
    report_free(&report);
}

static void each_cause_has_its_own_advice(void **state)
{
    static const struct {
        uint16_t flags;
        const char *advice;
    } causes[] = { { 0, "Run longer" },
                   { SAMPLE_WITHDRAWN, "--flops code -- solver" },
                   { SAMPLE_LEFT_ALONE, "not safe to copy" } };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        struct report report = small_dgemm_beside(automatic, loop(1, causes[i].flags));
        assert_contains(finding_of(report.findings, "flops-lower-bound"), causes[i].advice);
        report_free(&report);
    }
}

static void a_runtime_that_was_left_alone_is_named(void **state)
{
    struct synthetic record = begin(automatic);
    (void)state;
    synthetic_note(&record, NOTE_RUNTIME_LEFT_ALONE, 0, "Java", "");
    synthetic_work(&record, loop(1, SAMPLE_LEFT_ALONE));
    struct report report = save_and_report(&record);
    assert_contains(finding_of(report.findings, "no-flops"), "ran in Java");
    report_free(&report);
}

static void each_reason_for_leaving_code_alone_is_given_once(void **state)
{
    struct synthetic record = begin(automatic);
    (void)state;
    synthetic_note(&record, NOTE_CODE_LEFT_ALONE, 0, "", "it is one way");
    synthetic_note(&record, NOTE_CODE_LEFT_ALONE, 0, "", "it is another");
    synthetic_note(&record, NOTE_CODE_LEFT_ALONE, 0, "", "it is one way");
    synthetic_work(&record, loop(1, SAMPLE_LEFT_ALONE));
    struct report report = save_and_report(&record);
    assert_contains(finding_of(report.findings, "no-flops"),
                    "not safe to copy, because it is one way, or it is another. Use");
    report_free(&report);
}

static void a_stray_sample_in_a_long_run_is_no_warning(void **state)
{
    struct synthetic record = begin(automatic);
    (void)state;
    synthetic_call(&record, "dgemm_", 1e8, loop(0.01, SAMPLE_IN_BLAS));
    synthetic_work(&record, integers(5));
    synthetic_work(&record, loop(0.01, 0));
    synthetic_work(&record, integers(5));
    struct report report = save_and_report(&record);
    assert_null(tally_flops_bound_name(&report.total.tally));
    assert_int_equal(report.findings.count, 0);
    report_free(&report);
}

static void sparse_arithmetic_that_one_sample_found_is_a_lower_bound(void **state)
{
    struct synthetic record = begin(automatic);
    struct synthetic_work interpreting = integers(1);
    (void)state;
    synthetic_work(&record, interpreting);
    synthetic_work(&record, loop(0.01, 0));
    interpreting.code_gflops = 0.02;
    synthetic_work(&record, interpreting);
    struct report report = save_and_report(&record);
    assert_string_equal(tally_flops_bound_name(&report.total.tally), "lower");
    report_free(&report);
}

static void an_integer_program_gets_one_short_line(void **state)
{
    struct synthetic record = begin(automatic);
    (void)state;
    synthetic_work(&record, integers(1));
    struct report report = save_and_report(&record);
    assert_int_equal(report.findings.count, 1);
    assert_string_equal(finding_of(report.findings, "no-flops"),
                        "MFLOPS is n/a: the samples found no floating-point work.");
    report_free(&report);
}

static void too_little_evidence_is_no_count_of_zero(void **state)
{
    const struct synthetic_work works[] = { integers(0.02), loop(0.02, 0), loop(1, 0) };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(works); i++) {
        struct synthetic record = begin((struct synthetic_process){ .flops = FLOPS_CODE });
        synthetic_work(&record, works[i]);
        struct report report = save_and_report(&record);
        assert_true(isnan(tally_flops(&report.total.tally)));
        assert_contains(finding_of(report.findings, "no-flops"), "Run longer");
        assert_int_equal(finding_of(report.findings, "too-short") != NULL, works[i].seconds < 1);
        report_free(&report);
    }
}

static void counted_code_adds_to_counters(void **state)
{
    struct synthetic record = begin((struct synthetic_process){
        .flops = FLOPS_COUNTERS, .adds_code = true, .counter_kinds = ARITHMETIC_SCALAR_DOUBLE });
    (void)state;
    synthetic_work(&record, (struct synthetic_work){
                                .seconds = 1, .ghz = 3, .gflops = 1, .code = CODE_SCALAR });
    synthetic_work(&record, counted_loop(1));
    struct report report = save_and_report(&record);
    assert_near(tally_flops(&report.total.tally), 3e9, rounding);
    assert_string_equal(tally_flops_source_name(&report.total.tally), "counters+code");
    assert_near(tally_coverage(&report.total.tally), 1, rounding);
    report_free(&report);
}

static void notes_on_the_counters_make_bounds(void **state)
{
    static const struct {
        enum note_code note;
        const char *bound;
    } cases[] = { { NOTE_FLOPS_INEXACT, "upper" }, { NOTE_FLOPS_MISSING, "lower" } };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct synthetic record = begin((struct synthetic_process){ .flops = FLOPS_COUNTERS });
        synthetic_note(&record, cases[i].note, 1, "512-bit single", "it counts retries");
        synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = 3, .gflops = 1 });
        struct report report = save_and_report(&record);
        assert_string_equal(tally_flops_bound_name(&report.total.tally), cases[i].bound);
        report_free(&report);
    }
}

static void a_killed_solve_stays_out_of_the_headline(void **state)
{
    struct synthetic record = begin((struct synthetic_process){ .was_killed = true });
    struct synthetic_work killed = loop(3, 0);
    (void)state;
    killed.never_returns = true;
    synthetic_call(&record, "dgesv_", 3e10, loop(1, 0));
    synthetic_work(&record, integers(1));
    synthetic_call(&record, "dposv_", 9e10, killed);
    struct report report = save_and_report(&record);
    assert_near(row_mflops(&report.efficiency.row), 30000, 0.02);
    assert_string_equal(tally_flops_bound_name(&report.total.tally), "lower");
    assert_true(isnan(tally_flops(&report.phases.at[report.phases.count - 1].row.tally)));
    assert_contains(finding_of(report.findings, "flops-lower-bound"), "had not returned");
    report_free(&report);
}

/* A call of this length at 30 GFLOPS, and later 3 s on a CPU in one that would have these FLOPs. */
static struct report killed_in_second_call(double first_s, double whole_flops, double waiting)
{
    struct synthetic record = begin((struct synthetic_process){ .was_killed = true });
    struct synthetic_work killed = loop(3 / (1 - waiting), 0);
    killed.waiting = waiting;
    synthetic_call(&record, "dgetrf_", 3e10 * first_s, loop(first_s, 0));
    synthetic_work(&record, integers(1));
    synthetic_unfinished_call(&record, whole_flops, killed);
    return save_and_report(&record);
}

static void an_unfinished_call_has_its_time_and_the_rate_of_earlier_ones(void **state)
{
    (void)state;
    for (int is_crowded = 0; is_crowded <= 1; is_crowded++) {
        struct report report = killed_in_second_call(1, 1e12, is_crowded ? 0.5 : 0);
        const struct row rows[] = { report.total, report.efficiency.row, report.regions.at[0].row };
        assert_near(rows[2].wall_s, is_crowded ? 7 : 4, rounding);
        for (size_t i = 0; i < COUNT_OF(rows); i++) {
            assert_near(tally_flops(&rows[i].tally), 1.2e11, 0.01);
            assert_string_equal(tally_flops_bound_name(&rows[i].tally), "estimate");
        }
        assert_null(tally_flops_bound_name(&report.phases.at[0].row.tally));
        assert_contains(finding_of(report.findings, "flops-estimate"), "75% of the FLOPs");
        report_free(&report);
    }
}

static void an_estimate_is_no_more_than_the_whole_call(void **state)
{
    struct report report = killed_in_second_call(1, 5e10, 0);
    (void)state;
    assert_near(tally_flops(&report.total.tally), 8e10, rounding);
    report_free(&report);
}

static void a_tiny_call_gives_a_long_one_no_rate(void **state)
{
    struct report report = killed_in_second_call(1e-4, 1e12, 0);
    const struct row *region = &report.regions.at[0].row;
    (void)state;
    assert_near(region->wall_s, 3, 0.001);
    assert_near(tally_flops(&region->tally), 3e6, rounding);
    assert_string_equal(tally_flops_bound_name(&region->tally), "lower");
    report_free(&report);
}

static void a_small_count_needs_many_samples(void **state)
{
    static const struct {
        double seconds, gflops;
        enum flops_bound bound;
    } runs[] = { { 0.1, 0.1, BOUND_LOWER }, { 0.1, 20, BOUND_NONE }, { 2, 0.1, BOUND_NONE } };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct synthetic record = begin((struct synthetic_process){ .flops = FLOPS_CODE });
        struct synthetic_work work = counted_loop(runs[i].seconds);
        work.code_gflops = runs[i].gflops;
        synthetic_call(&record, "fill", 0, work);
        struct report report = save_and_report(&record);
        assert_int_equal(tally_flops_bound(&report.total.tally), runs[i].bound);
        assert_int_equal(tally_flops_bound(&report.regions.at[0].row.tally), runs[i].bound);
        assert_int_equal(finding_of(report.findings, "flops-lower-bound") != NULL,
                         runs[i].bound == BOUND_LOWER);
        report_free(&report);
    }
}

static void a_region_between_samples_has_no_count_of_zero(void **state)
{
    struct synthetic record = begin((struct synthetic_process){ .flops = FLOPS_CODE });
    struct synthetic_work unseen = loop(0.003, 0);
    (void)state;
    unseen.is_unsampled = true;
    synthetic_work(&record, counted_loop(2));
    synthetic_call(&record, "solve", 0, unseen);
    struct report report = save_and_report(&record);
    assert_true(isnan(tally_flops(&report.regions.at[0].row.tally)));
    report_free(&report);
}

static void our_own_time_is_named_and_is_no_kind_of_code(void **state)
{
    struct synthetic_work copying = counted_loop(1);
    (void)state;
    copying.copying = 0.5;
    const struct synthetic_work works[] = { copying, loop(0.5, SAMPLE_IN_TACHO) };
    for (size_t i = 0; i < COUNT_OF(works); i++) {
        struct synthetic record = begin(automatic);
        synthetic_work(&record, works[i]);
        synthetic_work(&record, counted_loop(1 - works[i].seconds + 0.5));
        synthetic_work(&record, integers(1));
        struct report report = save_and_report(&record);
        assert_near(tally_kind_share(&report.total.tally, CODE_VECTOR), 0.5, rounding);
        assert_contains(finding_of(report.findings, "own-time"), "20% of the CPU time");
        assert_contains(finding_of(report.findings, "own-time"), i ? "hooks" : "copy");
        report_free(&report);
    }
}

static void our_time_among_threads_with_no_hook_is_not_blamed_on_hooks(void **state)
{
    (void)state;
    for (int times_calls = 0; times_calls < 2; times_calls++) {
        struct synthetic record = begin(automatic);
        synthetic_work(&record, loop(0.5, SAMPLE_IN_TACHO | (times_calls ? SAMPLE_TIMES_CALL : 0)));
        synthetic_thread(&record, "worker", 1, 0);
        synthetic_work(&record, integers(1));
        struct report report = save_and_report(&record);
        assert_contains(finding_of(report.findings, "own-time"),
                        times_calls ? "to time many short system calls"
                                    : "to start and end threads");
        report_free(&report);
    }
}

/* After 0.25 s of set-up, 500 threads do half a millisecond of the work each. The first
 * ones get no sample and no count. */
static struct report brief_threads(int first_sampled)
{
    struct synthetic record = begin((struct synthetic_process){ .flops = FLOPS_CODE });
    synthetic_work(&record, integers(0.25));
    struct synthetic_work work = counted_loop(0.0005);
    for (int i = 0; i < 500; i++) {
        work.is_unsampled = i < first_sampled || i % 10;
        work.code_gflops = i < first_sampled ? 0 : 2;
        synthetic_thread(&record, "task", 1, 0.25 + i * work.seconds);
        synthetic_work(&record, work);
    }
    return save_and_report(&record);
}

static void brief_threads_that_did_the_work_are_busy_and_counted(void **state)
{
    struct report report = brief_threads(0);
    (void)state;
    list_each (thread, report.threads)
        assert_true(thread->is_busy);
    assert_near(tally_flops(&report.total.tally), 5e8, rounding);
    assert_null(tally_flops_bound_name(&report.total.tally));
    assert_near(tally_kind_share(&report.total.tally, CODE_VECTOR), 0.5, rounding);
    assert_true(isnan(tally_kind_share(&report.threads.at[2].row.tally, CODE_VECTOR)));
    report_free(&report);
}

static void brief_threads_before_the_first_sample_are_missed(void **state)
{
    struct report report = brief_threads(100);
    (void)state;
    assert_near(tally_coverage(&report.total.tally), 0.8, rounding);
    assert_string_equal(tally_flops_bound_name(&report.total.tally), "lower");
    report_free(&report);
}

static void brief_threads_that_no_sample_saw_are_no_count_of_zero(void **state)
{
    struct report report = brief_threads(500);
    (void)state;
    assert_true(isnan(tally_flops(&report.total.tally)));
    assert_contains(finding_of(report.findings, "no-flops"), "too brief for a sample");
    report_free(&report);
}

/* A second of integer work, and then five brief threads of which one does these FLOPs. */
static struct report idlers_with(double flops)
{
    struct synthetic record = begin((struct synthetic_process){ .flops = FLOPS_CODE });
    synthetic_work(&record, integers(1));
    struct synthetic_work work = integers(0.0005);
    work.is_unsampled = true;
    for (int i = 0; i < 5; i++) {
        work.code_gflops = i ? 0 : flops / work.seconds / 1e9;
        synthetic_thread(&record, "idler", 1, 1);
        synthetic_work(&record, work);
    }
    return save_and_report(&record);
}

static void stray_flops_make_no_thread_busy(void **state)
{
    struct report strays = idlers_with(2), work = idlers_with(1e6);
    (void)state;
    assert_near(tally_flops(&strays.total.tally), 2, rounding);
    assert_false(strays.threads.at[1].is_busy);
    assert_true(work.threads.at[1].is_busy);
    report_free(&strays);
    report_free(&work);
}

/* One function takes a second, and another does these FLOPs between the samples. */
static size_t functions_listed_with(double flops)
{
    struct counted_code brief = { .start = 0x100000, .end = 0x100100, .work = { flops } };
    struct loaded_module library = { brief.start, brief.end, .path = "/libbrief.so" };
    struct recording recording = { .process.host = "",
                                   .modules = { &library, 1 },
                                   .counted_code = { &brief, 1 } };
    struct sample sample = { .pc = 0x200000, .code = (uint8_t[SAMPLE_CODE_BYTES]){ 0 } };
    struct stretch second = { .window = { 0, 1 }, .tally.cpu_s = 1, .sample = &sample };
    struct thread_log log = { 0 };
    struct thread_history thread = { .log = &log, .stretches = { &second, 1 } };
    struct report report = { .window = second.window };
    struct saved_names names = { 0 };
    struct spots spots = spots_begin(&names);
    struct record_spots record = record_spots_open(&spots, &recording);
    record_spots_add(
        &record, &(struct history){ .recording = &recording, .threads = { &thread, 1 } }, &report);
    functions_list(&report, &spots, &(struct counted_graphs){ 0 }, DETAIL_HOT, NULL);
    functions_choose(&report, false);
    record_spots_close(&record);
    spots_free(&spots);
    size_t listed = report.functions.count;
    saved_names_free(&names);
    report_free(&report);
    return listed;
}

static void stray_flops_list_no_function(void **state)
{
    (void)state;
    assert_int_equal(functions_listed_with(2), 1);
    assert_int_equal(functions_listed_with(1e7), 2);
}

static void no_comparison_rests_on_stray_flops(void **state)
{
    struct report few = idlers_with(2), more = idlers_with(40), work = idlers_with(1e7);
    struct comparison comparison;
    (void)state;
    comparison_make(&comparison, &few, &more, MEASURE_WALL);
    struct ratios change = pair_ratios(&comparison.total);
    assert_true(isnan(change.mflops) && isnan(change.factors[FACTOR_PER_CYCLE]));
    assert_null(finding_of(comparison.findings, "different-work"));
    comparison_free(&comparison);
    comparison_make(&comparison, &few, &work, MEASURE_WALL);
    assert_true(isnan(pair_ratios(&comparison.total).mflops));
    assert_non_null(finding_of(comparison.findings, "different-work"));
    comparison_free(&comparison);
    report_free(&few);
    report_free(&more);
    report_free(&work);
}

static void no_comparison_rests_on_a_partial_count(void **state)
{
    struct report whole = small_dgemm_beside(automatic, counted_loop(1));
    struct report partial = small_dgemm_beside(automatic, loop(1, SAMPLE_WITHDRAWN));
    struct comparison comparison;
    (void)state;
    comparison_make(&comparison, &whole, &partial, MEASURE_WALL);
    struct ratios change = pair_ratios(&comparison.total);
    assert_true(isnan(change.mflops) && isnan(change.factors[FACTOR_PER_CYCLE]));
    assert_int_equal(cause_in_rate(&comparison, &comparison.total), CAUSE_NONE);
    assert_near(change.factors[FACTOR_CLOCK], 1, rounding);
    assert_null(finding_of(comparison.findings, "different-work"));
    assert_null(finding_of(comparison.findings, "different-sources"));
    assert_contains(finding_of(comparison.findings, "flops-lower-bound"), "In B");
    comparison_free(&comparison);
    report_free(&whole);
    report_free(&partial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(blas_and_counted_code_add_up_in_every_row),
        UNIT_TEST(a_thread_beside_a_blas_call_keeps_its_own_flops),
        UNIT_TEST(a_small_dgemm_beside_a_big_loop_is_a_lower_bound),
        UNIT_TEST(a_sample_after_a_call_does_not_make_the_call_partial),
        UNIT_TEST(spinning_before_a_late_find_is_missed_only_on_a_shared_cpu),
        UNIT_TEST(an_interpreter_that_is_found_late_has_missed_its_earlier_time),
        UNIT_TEST(each_cause_has_its_own_advice),
        UNIT_TEST(a_runtime_that_was_left_alone_is_named),
        UNIT_TEST(each_reason_for_leaving_code_alone_is_given_once),
        UNIT_TEST(a_stray_sample_in_a_long_run_is_no_warning),
        UNIT_TEST(sparse_arithmetic_that_one_sample_found_is_a_lower_bound),
        UNIT_TEST(an_integer_program_gets_one_short_line),
        UNIT_TEST(too_little_evidence_is_no_count_of_zero),
        UNIT_TEST(counted_code_adds_to_counters),
        UNIT_TEST(notes_on_the_counters_make_bounds),
        UNIT_TEST(a_killed_solve_stays_out_of_the_headline),
        UNIT_TEST(an_unfinished_call_has_its_time_and_the_rate_of_earlier_ones),
        UNIT_TEST(an_estimate_is_no_more_than_the_whole_call),
        UNIT_TEST(a_tiny_call_gives_a_long_one_no_rate),
        UNIT_TEST(a_small_count_needs_many_samples),
        UNIT_TEST(a_region_between_samples_has_no_count_of_zero),
        UNIT_TEST(our_own_time_is_named_and_is_no_kind_of_code),
        UNIT_TEST(our_time_among_threads_with_no_hook_is_not_blamed_on_hooks),
        UNIT_TEST(brief_threads_that_did_the_work_are_busy_and_counted),
        UNIT_TEST(brief_threads_before_the_first_sample_are_missed),
        UNIT_TEST(brief_threads_that_no_sample_saw_are_no_count_of_zero),
        UNIT_TEST(stray_flops_make_no_thread_busy),
        UNIT_TEST(stray_flops_list_no_function),
        UNIT_TEST(no_comparison_rests_on_stray_flops),
        UNIT_TEST(no_comparison_rests_on_a_partial_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
