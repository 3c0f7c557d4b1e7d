/* What a report says about its own gaps. */
#include "unit.h"

static const struct synthetic_work work = { .seconds = 10, .ghz = 3 };

static void save_with_unrecorded(double cpu_s)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ 0 });
    synthetic_thread(&record, "solver", 0, 0);
    synthetic_work(&record, work);
    record.header->cpu_ns += (uint64_t)(cpu_s * 1e9);
    synthetic_save(&record, ".");
}

static void unrecorded_time_is_weighed_against_the_whole_run(void **state)
{
    (void)state;
    save_with_unrecorded(0.1);
    struct report little = report_of_window(4, 5);
    save_with_unrecorded(2);
    struct report much = report_of_window(4, 5);
    assert_null(finding_of(little.findings, "unrecorded-threads"));
    assert_contains(finding_of(much.findings, "unrecorded-threads"), "2.00 s of CPU time");
    report_free(&little);
    report_free(&much);
}

static void missing_flops_are_explained_for_the_busiest_process(void **state)
{
    struct synthetic last =
        synthetic_begin((struct synthetic_process){ .pid = 200, .start_s = 1, .flops = FLOPS_OFF });
    (void)state;
    synthetic_thread(&last, "date", 0, 0);
    synthetic_work(&last, (struct synthetic_work){ .seconds = 0.01, .ghz = 3 });
    synthetic_save(&last, ".");
    save_with_unrecorded(0);
    struct report report = whole_report();
    assert_contains(finding_of(report.findings, "no-flops"), "no BLAS or LAPACK call was seen");
    report_free(&report);
}

static void one_of_a_thing_is_singular(void **state)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ 0 });
    (void)state;
    synthetic_thread(&record, "solver", 0, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .is_unsampled = true });
    struct report report = save_and_report(&record);
    assert_contains(finding_of(report.findings, "no-clock"),
                    "1 thread ran too briefly for a sample, so its GHz");
    report_free(&report);
}

static bool is_incomplete_with(const char *daemon, bool was_killed)
{
    const struct synthetic_process processes[] = {
        { .was_killed = was_killed },
        { .program = daemon, .pid = 101, .was_killed = true },
    };
    for (size_t i = 0; i < COUNT_OF(processes); i++) {
        struct synthetic record = synthetic_begin(processes[i]);
        synthetic_thread(&record, "main", 0, 0);
        synthetic_work(&record, work);
        synthetic_save(&record, ".");
    }
    struct report report = whole_report();
    bool is_incomplete = finding_of(report.findings, "incomplete");
    report_free(&report);
    return is_incomplete;
}

static void only_a_launchers_daemon_may_end_late(void **state)
{
    (void)state;
    assert_false(is_incomplete_with("orted", false));
    assert_false(is_incomplete_with("hydra_pmi_proxy", false));
    assert_true(is_incomplete_with("orted", true));
    assert_true(is_incomplete_with("sleep", false));
}

/* The counted loop and the other code take turns so quickly that every interval has both. */
static bool counts_disagree(double counters_gflops, enum code_kind other_code)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .flops = FLOPS_COUNTERS, .adds_code = true });
    synthetic_thread(&record, "solver", 0, 0);
    for (int i = 0; i < 60; i++)
        synthetic_work(&record,
                       (struct synthetic_work){ .seconds = 0.01,
                                                .ghz = 3,
                                                .gflops = counters_gflops,
                                                .shared_gflops = 2,
                                                .code = i % 3 ? other_code : CODE_VECTOR,
                                                .sample_flags = i % 3 ? 0 : SAMPLE_COUNTED });
    struct report report = save_and_report(&record);
    bool is_told = finding_of(report.findings, "flops-mismatch");
    report_free(&report);
    return is_told;
}

static void counters_and_code_disagree_only_over_the_same_arithmetic(void **state)
{
    (void)state;
    assert_true(counts_disagree(3, CODE_OTHER));
    assert_true(counts_disagree(1, CODE_OTHER));
    assert_false(counts_disagree(2.1, CODE_OTHER));
    assert_false(counts_disagree(3, CODE_SCALAR));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(unrecorded_time_is_weighed_against_the_whole_run),
        UNIT_TEST(missing_flops_are_explained_for_the_busiest_process),
        UNIT_TEST(one_of_a_thing_is_singular),
        UNIT_TEST(only_a_launchers_daemon_may_end_late),
        UNIT_TEST(counters_and_code_disagree_only_over_the_same_arithmetic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
