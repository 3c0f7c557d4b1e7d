/* Launches that lack ranks, or whose hosts disagree about the time. */
#include "report/survey/survey.h"
#include "unit.h"

enum { NO_RANK = -1 };

/* A process that does 10 GFLOPS. */
struct part {
    const char *host;
    int rank;
    double start_s, seconds; /* by its host's clock; 10 */
    const char *launch;      /* "7.0", in the job before its dot */
    uint32_t size;
};

static void save(struct part part)
{
    static uint32_t pid = 100;
    const char *launch = part.launch ? part.launch : "7.0", *dot = strchr(launch, '.');
    struct synthetic record = synthetic_begin(
        (struct synthetic_process){ .host = part.host,
                                    .program = part.rank == NO_RANK ? "mpirun" : NULL,
                                    .pmu = "skx",
                                    .pid = pid++,
                                    .is_rank = part.rank != NO_RANK,
                                    .rank = part.rank,
                                    .start_s = part.start_s,
                                    .flops = FLOPS_COUNTERS });
    struct record_header *header = record.header;
    double seconds = part.seconds > 0 ? part.seconds : 10;

    header->launch_size = part.size;
    snprintf(header->batch_job, sizeof header->batch_job, "%.*s", dot ? (int)(dot - launch) : 0,
             launch);
    snprintf(header->job, sizeof header->job, "%s",
             part.rank == NO_RANK ? header->batch_job : launch);
    snprintf(header->run, sizeof header->run, "%s", launch);
    synthetic_thread(&record, "main", 0, 0);
    if (part.rank == NO_RANK)
        synthetic_sleep(&record, seconds);
    else
        synthetic_work(&record,
                       (struct synthetic_work){
                           .seconds = seconds, .ghz = 2.5, .gflops = 10, .code = CODE_VECTOR });
    synthetic_save(&record, ".");
}

static void assert_renders(const struct report *report, const char *format, const char *part)
{
    char *text = rendered(report, format);
    assert_contains(text, part);
    free(text);
}

static void missing_ranks_are_named_and_make_the_totals_lower_bounds(void **state)
{
    (void)state;
    save((struct part){ .rank = 0, .size = 6 });
    save((struct part){ .rank = 2, .size = 6 });
    struct report report = whole_report();
    assert_contains(finding_of(report.findings, "missing-ranks"), "ranks 1, 3-5 of launch 7.0,");
    assert_int_equal(tally_flops_bound(&report.total.tally), BOUND_LOWER);
    assert_int_equal(tally_flops_bound(&report.job.tally), BOUND_LOWER);
    assert_int_equal(tally_flops_bound(&report.processes.at->row.tally), BOUND_NONE);
    assert_renders(&report, "table", "2 of 6 ranks");
    assert_renders(&report, "table", "at least 20.0");
    assert_renders(&report, "table", "A core did 4.00");
    assert_renders(&report, "json", "\"missing_ranks\": 4");
    report_free(&report);
}

static void each_launch_is_counted_by_itself(void **state)
{
    (void)state;
    save((struct part){ .rank = 0, .size = 1 });
    save((struct part){ .rank = 1, .launch = "7.1" });
    struct report report = whole_report();
    assert_contains(finding_of(report.findings, "missing-ranks"), "rank 0 of launch 7.1,");
    assert_int_equal(report.missing_ranks, 1);
    report_free(&report);
}

static void a_rank_that_was_not_told_its_job_joins_its_launch(void **state)
{
    (void)state;
    save((struct part){ "a", 0, .launch = "7.ns", .size = 2 });
    save((struct part){ "b", 1, .launch = "ns", .size = 2 });
    struct report report = whole_report();
    assert_null(finding_of(report.findings, "missing-ranks"));
    assert_null(finding_of(report.findings, "mixed-runs"));
    assert_int_equal(tally_flops_bound(&report.total.tally), BOUND_NONE);
    report_free(&report);
}

/* skew is a part of the finding, or NULL if there must be none. */
static void assert_lasts(double seconds, const char *skew)
{
    struct report report = whole_report();
    assert_near(report.total.wall_s, seconds, 1e-6);
    if (skew)
        assert_contains(finding_of(report.findings, "clock-skew"), skew);
    else
        assert_null(finding_of(report.findings, "clock-skew"));
    report_free(&report);
}

static void a_clock_that_is_ahead_does_not_lower_the_rate(void **state)
{
    (void)state;
    save((struct part){ "a", 0, .seconds = 60 });
    save((struct part){ "b", 1, .start_s = 30, .seconds = 60 });
    assert_lasts(60, "of b seems to be 30.0 s ahead of the rest.");
    struct report report = report_of_window(10, 20);
    assert_near(row_mflops(&report.total), 20000, 1e-6);
    assert_near(row_mflops(&report.job), 20000, 1e-6);
    report_free(&report);
}

static void the_odd_host_is_the_one_that_moves(void **state)
{
    (void)state;
    save((struct part){ "a", 0, .start_s = 0 });
    save((struct part){ "b", 1, .start_s = 3600 });
    save((struct part){ "c", 2, .start_s = 3600.1, .seconds = 9.8 });
    assert_lasts(10, "of a seems to be 3600.0 s behind the rest.");
}

static void late_starts_and_early_ends_are_no_skew(void **state)
{
    (void)state;
    save((struct part){ "a", 0, .start_s = 0 });
    save((struct part){ "b", 1, .start_s = 4, .seconds = 6.1 });
    save((struct part){ "c", 2, .start_s = 0.1, .seconds = 2 });
    save((struct part){ "d", 3, .start_s = 0.3 });
    assert_lasts(10.3, NULL);
}

static void launches_that_follow_one_another_stay_apart(void **state)
{
    (void)state;
    save((struct part){ "a", 0, .start_s = 0 });
    save((struct part){ "b", 0, .start_s = 30, .launch = "7.1" });
    assert_lasts(40, NULL);
    save((struct part){ "c", 0, .start_s = 60 }); /* requeued */
    assert_lasts(70, NULL);
}

static void a_host_keeps_its_lead_throughout_the_job(void **state)
{
    (void)state;
    save((struct part){ "a", 0, .start_s = 0 });
    save((struct part){ "b", 1, .start_s = 30 });
    save((struct part){ "b", 0, .start_s = 40, .launch = "7.1" });
    save((struct part){ "b", 0, .start_s = 50, .launch = "7.2" });
    save((struct part){ "c", 1, .start_s = 25, .launch = "7.2" });
    assert_lasts(30, "of b seems to be 30.0 s ahead of the rest, and is the furthest off of 2.");
}

static void a_launcher_lives_around_its_ranks(void **state)
{
    (void)state;
    save((struct part){ "login", NO_RANK, .start_s = 0, .seconds = 12 });
    save((struct part){ "a", 0, .start_s = 31 });
    assert_lasts(12, "of login seems to be 29.0 s behind the rest.");
}

static void an_element_is_named_as_the_scheduler_names_it_however_it_was_stored(void **state)
{
    struct process_facts old = { .batch_job = "27_1_.head", .shown_job = "27_1_.head" };
    struct process_facts new = { .batch_job = "27[1].head", .shown_job = "27[1].head" };
    (void)state;
    assert_true(survey_wants(&old, "27[1].head"));
    assert_false(survey_wants(&old, "27[2].head"));
    assert_true(survey_wants(&new, "27[1].head"));
    assert_false(survey_wants(&new, "27_1_.head"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(missing_ranks_are_named_and_make_the_totals_lower_bounds),
        UNIT_TEST(each_launch_is_counted_by_itself),
        UNIT_TEST(a_rank_that_was_not_told_its_job_joins_its_launch),
        UNIT_TEST(a_clock_that_is_ahead_does_not_lower_the_rate),
        UNIT_TEST(the_odd_host_is_the_one_that_moves),
        UNIT_TEST(late_starts_and_early_ends_are_no_skew),
        UNIT_TEST(launches_that_follow_one_another_stay_apart),
        UNIT_TEST(an_element_is_named_as_the_scheduler_names_it_however_it_was_stored),
        UNIT_TEST(a_host_keeps_its_lead_throughout_the_job),
        UNIT_TEST(a_launcher_lives_around_its_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
