/* The order of a job's threads, and the tracks that follow from it. */
#include "unit.h"

enum { ROUNDS = 12, THREADS = 4 };

enum fault { SLOW_HOST, HOST_WITH_LOW_RATE, SLOW_THREAD, FAULTS };

static const double usual_ghz = 3, slow_ghz = 2;

static void save_host(uint32_t number, bool is_faulty, enum fault fault, uint32_t faulty_cpu)
{
    char host[16];
    snprintf(host, sizeof host, "node%u", number);
    struct synthetic record = synthetic_begin((struct synthetic_process){
        .host = host, .is_rank = true, .rank = (int)number, .flops = FLOPS_COUNTERS });
    for (uint32_t cpu = 0; cpu < THREADS; cpu++) {
        bool is_slow =
            is_faulty && (fault == SLOW_HOST || (fault == SLOW_THREAD && cpu == faulty_cpu));
        double ghz = is_slow ? slow_ghz : usual_ghz * random_between(0.98, 1);
        double gflops = is_faulty && fault == HOST_WITH_LOW_RATE ? 10 : 30;
        synthetic_thread(&record, "solver", cpu, 0);
        synthetic_work(&record,
                       (struct synthetic_work){
                           .seconds = 0.2, .ghz = ghz, .gflops = gflops, .code = CODE_VECTOR });
    }
    synthetic_save(&record, ".");
}

static void the_faulty_host_or_thread_comes_first(void **state)
{
    (void)state;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t hosts = 2 + round * round, faulty = random_below(hosts),
                 cpu = random_below(THREADS);
        enum fault fault = round % FAULTS;
        for (uint32_t host = 0; host < hosts; host++)
            save_host(host, host == faulty, fault, cpu);

        struct report report = whole_report();
        const struct tracks *tracks = &report.tracks;
        size_t first = report.thread_order.at[0], behind = 0;
        list_each (thread, report.threads)
            behind += thread->is_behind;
        assert_int_equal(report.thread_order.count, hosts * THREADS);
        assert_int_equal(behind, fault == SLOW_THREAD ? 1 : THREADS);
        assert_int_equal(report_process_of(&report, first)->rank, faulty);
        assert_true(fault != SLOW_THREAD || report.threads.at[first].cpu == cpu);
        assert_int_equal(tracks->list.at[1].thread, first);
        assert_near(tracks->lowest_ghz[tracks->steps / 2],
                    fault == HOST_WITH_LOW_RATE ? usual_ghz : slow_ghz, 0.021);
        report_free(&report);
    }
}

static void a_brief_thread_is_behind_by_counters_but_not_by_the_probe(void **state)
{
    (void)state;
    for (int has_counters = 0; has_counters < 2; has_counters++) {
        struct synthetic record = synthetic_begin(
            (struct synthetic_process){ .flops = has_counters ? FLOPS_COUNTERS : FLOPS_BLAS });
        for (uint32_t cpu = 0; cpu < THREADS; cpu++) {
            synthetic_thread(&record, "brief", cpu, 0);
            synthetic_work(&record, (struct synthetic_work){
                                        .seconds = 0.02, .ghz = cpu == 2 ? slow_ghz : usual_ghz });
        }
        struct report report = save_and_report(&record);
        assert_int_equal(report.thread_order.at[0], has_counters ? 2 : 0);
        report_free(&report);
    }
}

static void a_crowd_of_brief_threads_leaves_other_processes_their_tracks(void **state)
{
    (void)state;
    for (uint32_t process = 0; process < 2; process++) {
        struct synthetic record =
            synthetic_begin((struct synthetic_process){ .pid = 100000 * (process + 1) });
        synthetic_thread(&record, "main", 0, 0);
        synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = usual_ghz });
        for (uint32_t i = 0; i < MAX_LISTED_THREADS; i++) {
            synthetic_thread(&record, "brief", 1, 1e-4 * i);
            synthetic_work(&record,
                           (struct synthetic_work){ .seconds = 1e-4, .is_unsampled = true });
        }
        synthetic_save(&record, ".");
    }
    struct report report = whole_report();
    size_t drawn = 0;
    list_each (track, report.tracks.list)
        drawn += track->kind == TRACK_OF_PROCESS ? track->busy_threads : 0;
    assert_int_equal(drawn, report.threads.count);
    report_free(&report);
}

static void a_run_that_took_no_time_has_all_its_steps(void **state)
{
    struct synthetic record = synthetic_begin((struct synthetic_process){ .was_killed = true });
    (void)state;
    struct report report = save_and_report(&record);
    assert_near(report.total.wall_s, 0, 0);
    assert_int_equal(report.tracks.list.at->bin_count, report.tracks.steps);
    report_free(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_faulty_host_or_thread_comes_first),
        UNIT_TEST(a_brief_thread_is_behind_by_counters_but_not_by_the_probe),
        UNIT_TEST(a_crowd_of_brief_threads_leaves_other_processes_their_tracks),
        UNIT_TEST(a_run_that_took_no_time_has_all_its_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
