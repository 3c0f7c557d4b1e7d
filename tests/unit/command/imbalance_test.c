/* MPI time, waiting and the verdict on imbalance, for jobs whose every moment is known. */
#include "model/waits.h"
#include "unit.h"

enum { STEPS = 10 };

/* Seconds in each step. */
struct habits {
    double working, in_mpi, asleep;
    double ghz;      /* 2.5 */
    double queueing; /* the share of its working time */
};

static struct synthetic begin_rank(int rank)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){
        .pid = 100 + 10 * (uint32_t)rank, .is_rank = true, .rank = rank });
    record.header->runtimes = RUNTIMES_SOUGHT | RUNTIME_MPI;
    synthetic_thread(&record, "solver", (uint32_t)rank, 0);
    return record;
}

static void add_steps(struct synthetic *record, struct habits habits, int steps)
{
    double ghz = habits.ghz > 0 ? habits.ghz : 2.5;
    for (int step = 0; step < steps; step++) {
        if (habits.working > 0)
            synthetic_work(record, (struct synthetic_work){ .seconds = habits.working,
                                                            .ghz = ghz,
                                                            .code = CODE_SCALAR,
                                                            .waiting = habits.queueing });
        synthetic_sleep(record, habits.asleep);
        if (habits.in_mpi > 0)
            synthetic_work(record, (struct synthetic_work){ .seconds = habits.in_mpi,
                                                            .ghz = ghz,
                                                            .code = CODE_OTHER,
                                                            .sample_flags = SAMPLE_IN_MPI });
    }
}

/* Rank 1 is the odd one. */
static struct report job_of(int ranks, struct habits odd, struct habits others)
{
    for (int rank = 0; rank < ranks; rank++) {
        struct synthetic record = begin_rank(rank);
        add_steps(&record, rank == 1 ? odd : others, STEPS);
        synthetic_save(&record, ".");
    }
    return whole_report();
}

static void assert_no_imbalance(struct report report)
{
    const char *message = finding_of(report.findings, "imbalance");
    if (message)
        fail_msg("%s", message);
    report_free(&report);
}

static void names_the_rank_and_the_saving(void **state)
{
    struct report report = job_of(4, (struct habits){ .working = 0.5 },
                                  (struct habits){ .working = 0.1, .in_mpi = 0.4 });
    struct mpi_summary mpi = waits_in_mpi(&report);
    (void)state;
    assert_contains(finding_of(report.findings, "imbalance"),
                    "rank 1, which works for 5.00 s against a mean of 2.00 s");
    assert_contains(finding_of(report.findings, "imbalance"), "save 3.00 s, 60% of the run");
    assert_true(mpi.mpi_s.min == 0);
    assert_near(mpi.mpi_s.median, 4, 0.001);
    assert_near(mpi.share, 0.6, 0.001);
    report_free(&report);
}

static void sleep_is_waiting_but_not_mpi_time(void **state)
{
    struct report report =
        job_of(2, (struct habits){ .working = 0.5 },
               (struct habits){ .working = 0.1, .asleep = 0.39, .in_mpi = 0.01 });
    char *table = rendered(&report, "table");
    (void)state;
    assert_near(tally_mpi_s(&report.processes.at[0].row.tally), 0.1, 0.001);
    assert_near(row_waiting_s(&report.processes.at[0].row), 4, 0.001);
    assert_contains(finding_of(report.findings, "imbalance"), "save 2.00 s");
    assert_contains(table, "in MPI or elsewhere: 39% of their time");
    assert_contains(table, "WAIT s");
    free(table);
    report_free(&report);
}

static void a_rank_that_waits_for_a_sleeper_is_not_blamed(void **state)
{
    (void)state;
    assert_no_imbalance(job_of(2, (struct habits){ .working = 0.3, .in_mpi = 0.2 },
                               (struct habits){ .working = 0.1, .asleep = 0.4 }));
}

static void a_rank_that_queues_for_its_cpu_is_not_blamed(void **state)
{
    (void)state;
    assert_no_imbalance(job_of(2, (struct habits){ .working = 0.4, .queueing = 0.5 },
                               (struct habits){ .working = 0.2, .in_mpi = 0.2 }));
}

static void a_slow_clock_is_not_more_work(void **state)
{
    (void)state;
    assert_no_imbalance(job_of(2, (struct habits){ .working = 0.4, .ghz = 1.25 },
                               (struct habits){ .working = 0.2, .in_mpi = 0.2 }));
}

static void communication_is_advised_on_and_its_code_is_not(void **state)
{
    struct habits chatty = { .working = 0.05, .in_mpi = 0.45 };
    struct report report = job_of(2, chatty, chatty);
    (void)state;
    assert_contains(report.advice, "90% of the run is in MPI, on every rank.");
    assert_null(strstr(report.advice, "% of the CPU time is in"));
    assert_no_imbalance(report);
}

static struct report job_with_serial_start(struct habits first)
{
    for (int rank = 0; rank < 2; rank++) {
        struct synthetic record = begin_rank(rank);
        add_steps(&record, (struct habits){ .working = rank ? 0 : 4, .in_mpi = rank ? 4 : 0 }, 1);
        add_steps(&record,
                  rank ? (struct habits){ .working = 0.2, .in_mpi = first.working - 0.2 } : first,
                  STEPS);
        synthetic_save(&record, ".");
    }
    return whole_report();
}

static void a_serial_phase_is_set_aside(void **state)
{
    (void)state;
    assert_no_imbalance(job_with_serial_start((struct habits){ .working = 0.2 }));
    struct report report = job_with_serial_start((struct habits){ .working = 0.8 });
    assert_contains(finding_of(report.findings, "imbalance"),
                    "wait for rank 0, which works for 8.00 s");
    report_free(&report);
}

static void a_rank_that_does_all_the_work_is_named(void **state)
{
    struct report report =
        job_of(2, (struct habits){ .working = 0.5 }, (struct habits){ .in_mpi = 0.5 });
    (void)state;
    assert_contains(finding_of(report.findings, "imbalance"), "save 2.50 s");
    report_free(&report);
}

/* The command's words are split at spaces. */
static void save_rank_of(const char *command, int rank, struct synthetic_work work, double mpi_s)
{
    struct synthetic record = begin_rank(rank);
    struct record_header *header = record.header;
    header->command_bytes =
        (size_t)snprintf(header->command, sizeof header->command, "%s", command) + 1;
    for (char *space = header->command; (space = strchr(space, ' '));)
        *space++ = '\0';
    snprintf(header->program, sizeof header->program, "%.63s", header->command);
    work.ghz = 2.5;
    synthetic_work(&record, work);
    if (mpi_s > 0)
        synthetic_work(&record, (struct synthetic_work){ .seconds = mpi_s,
                                                         .ghz = 2.5,
                                                         .code = CODE_SPIN,
                                                         .sample_flags = SAMPLE_IN_MPI });
    synthetic_save(&record, ".");
}

static struct synthetic_work computing(double seconds)
{
    return (struct synthetic_work){ .seconds = seconds, .code = CODE_SCALAR };
}

static struct synthetic_work writing(double seconds)
{
    return (struct synthetic_work){ .seconds = seconds, .code = CODE_OTHER };
}

static void assert_is_about(const char *command)
{
    struct report report = whole_report();
    assert_string_equal(report_busiest_process(&report)->command, command);
    assert_false(findings_have_verdict(report.findings));
    report_free(&report);
}

static void a_server_neither_heads_the_report_nor_gets_the_work(void **state)
{
    static const char *const commands[][2] = {
        { "model", "server" },
        { "model/a.out", "server/a.out" },
        { "python3 -m mpi4py model.py", "python3 -m mpi4py server.py" },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        save_rank_of(commands[i][1], 0, writing(0.1), 5);
        save_rank_of(commands[i][0], 1, computing(5), 0);
        save_rank_of(commands[i][1], 2, writing(0.1), 5);
        assert_is_about(commands[i][0]);
    }
}

static void a_server_that_works_more_is_still_not_the_model(void **state)
{
    (void)state;
    save_rank_of("server", 0, writing(5), 0.1);
    save_rank_of("model", 1, computing(3), 2);
    assert_is_about("model");
}

static void a_model_shares_work_only_among_its_own_ranks(void **state)
{
    (void)state;
    save_rank_of("model east.in", 0, computing(5), 0);
    save_rank_of("model west.in", 1, computing(1), 4);
    save_rank_of("server", 2, writing(0.1), 4.9);
    struct report idle = whole_report();
    save_rank_of("server", 2, writing(4), 1);
    struct report busy = whole_report();
    assert_contains(finding_of(idle.findings, "imbalance"), "a mean of 3.00 s");
    assert_contains(finding_of(idle.findings, "imbalance"), "save 2.00 s");
    assert_contains(finding_of(busy.findings, "imbalance"), "save 1.00 s");
    report_free(&idle);
    report_free(&busy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(names_the_rank_and_the_saving),
        UNIT_TEST(sleep_is_waiting_but_not_mpi_time),
        UNIT_TEST(a_rank_that_waits_for_a_sleeper_is_not_blamed),
        UNIT_TEST(a_rank_that_queues_for_its_cpu_is_not_blamed),
        UNIT_TEST(a_slow_clock_is_not_more_work),
        UNIT_TEST(communication_is_advised_on_and_its_code_is_not),
        UNIT_TEST(a_serial_phase_is_set_aside),
        UNIT_TEST(a_rank_that_does_all_the_work_is_named),
        UNIT_TEST(a_server_neither_heads_the_report_nor_gets_the_work),
        UNIT_TEST(a_server_that_works_more_is_still_not_the_model),
        UNIT_TEST(a_model_shares_work_only_among_its_own_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
