/* The parts of the elapsed time add up, and are those of the threads that set the run's length. */
#include "unit.h"

#include <unistd.h>

static struct synthetic begin(uint32_t pid, double start_s)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .pid = pid, .start_s = start_s });
    synthetic_thread(&record, "main", 0, 0);
    return record;
}

static void work(struct synthetic *record, double seconds)
{
    synthetic_work(record, (struct synthetic_work){ seconds, 3, .code = CODE_OTHER });
}

static void alternate(struct synthetic *record, double work_s, enum wait_call call, double wait_s)
{
    for (int turn = 0; turn * (work_s + wait_s) < 9.999; turn++) {
        synthetic_wait(record, call, "main;step", wait_s);
        work(record, work_s);
    }
}

static void expect_asleep(struct report report, double share, enum wait_kind kind)
{
    assert_true(fabs(elapsed_share(&report.elapsed, PART_ASLEEP) - share) < 0.03);
    assert_true(fabs(elapsed_share_asleep_on(&report.elapsed, kind) - share) < 0.03);
    report_free(&report);
}

static void a_shell_that_waits_for_its_child_is_no_loss(void **state)
{
    struct synthetic shell = begin(100, 0), child = begin(101, 0);
    (void)state;
    synthetic_wait(&shell, CALL_wait, "main", 10);
    synthetic_save(&shell, ".");
    work(&child, 10);
    expect_asleep(save_and_report(&child), 0, WAIT_CHILD);
}

static void a_pause_between_two_programs_is(void **state)
{
    struct synthetic shell = begin(100, 0), first = begin(101, 0), pause = begin(102, 4),
                     second = begin(103, 7);
    (void)state;
    synthetic_wait(&shell, CALL_wait, "main", 10);
    work(&first, 4);
    synthetic_wait(&pause, CALL_nanosleep, "main", 3);
    work(&second, 3);
    synthetic_save(&shell, ".");
    synthetic_save(&first, ".");
    synthetic_save(&pause, ".");
    expect_asleep(save_and_report(&second), 0.3, WAIT_TIMER);
}

static void a_helper_that_starts_slowly_leaves_the_wait_to_its_reader(void **state)
{
    struct synthetic reader = begin(100, 0);
    struct synthetic helper =
        synthetic_begin((struct synthetic_process){ .pid = 101, .program = "sleep" });
    (void)state;
    synthetic_wait(&reader, CALL_wait, "main", 10);
    synthetic_save(&reader, ".");
    synthetic_thread(&helper, "sleep", 1, 0);
    work(&helper, 1);
    synthetic_wait(&helper, CALL_nanosleep, "main", 9);
    expect_asleep(save_and_report(&helper), 0.9, WAIT_CHILD);
}

static void a_writer_beside_a_busy_thread_is_no_loss(void **state)
{
    struct synthetic record = begin(100, 0);
    (void)state;
    work(&record, 10);
    synthetic_thread(&record, "writer", 1, 0);
    alternate(&record, 0.01, CALL_fsync, 0.19);
    expect_asleep(save_and_report(&record), 0, WAIT_FILE);
}

static void threads_that_take_turns_at_a_lock_lose_half(void **state)
{
    struct synthetic record = begin(100, 0);
    (void)state;
    alternate(&record, 0.5, CALL_pthread_mutex_lock, 0.5);
    synthetic_thread(&record, "other", 1, 0);
    for (int turn = 0; turn < 10; turn++) {
        work(&record, 0.5);
        synthetic_wait(&record, CALL_pthread_mutex_lock, "main;step", 0.5);
    }
    expect_asleep(save_and_report(&record), 0.5, WAIT_LOCK);
}

static void many_workers_do_not_hide_their_masters_files(void **state)
{
    struct synthetic record = begin(100, 0);
    (void)state;
    alternate(&record, 0.01, CALL_pwrite, 0.01);
    for (uint32_t cpu = 1; cpu < 16; cpu++) {
        synthetic_thread(&record, "worker", cpu, 0);
        alternate(&record, 0.01, CALL_pthread_barrier_wait, 0.01);
    }
    struct report report = save_and_report(&record);
    assert_non_null(finding_of(report.findings, "io-wait"));
    expect_asleep(report, 0.5, WAIT_FILE);
}

static void swap_is_named_in_place_of_files(void **state)
{
    struct synthetic record = begin(100, 0);
    (void)state;
    record.header->times_waits = record.header->has_swapped_kb = true;
    record.header->max_rss_kb = record.header->most_swapped_kb = 1000000;
    for (int step = 0; step < 100; step++) {
        synthetic_sleep(&record, 0.09);
        record.thread->reading[READING_MAJOR_FAULTS] += 200;
        work(&record, 0.01);
    }
    struct report report = save_and_report(&record);
    assert_contains(finding_of(report.findings, "swapping"), "1.0 GB of its memory");
    assert_null(finding_of(report.findings, "io-wait"));
    assert_string_equal(report.stacks.waits.at->call, "page fault");
    expect_asleep(report, 0.9, WAIT_FILE);
}

static void add_random_thread(struct synthetic *record)
{
    for (uint32_t steps = 1 + random_below(12); steps--;) {
        double seconds = random_between(0.001, 0.5);
        if (!random_below(5))
            synthetic_sleep(record, seconds);
        else if (random_below(2))
            synthetic_wait(record, 2 + random_below(WAIT_CALL_COUNT - 2), "main;step", seconds);
        else
            synthetic_work(
                record, (struct synthetic_work){
                            seconds, 3, .waiting = random_between(0, 0.5),
                            .stolen = random_between(0, 0.2), .system = random_between(0, 1),
                            .switches_per_s = random_below(2), .is_unsampled = !random_below(6) });
    }
}

static void expect_parts_to_add_up(const struct report *report)
{
    double blamed_s = 0, longest_s = 0;
    list_each (thread, report->threads) {
        double sum_s = 0;
        for (enum time_part part = 0; part < TIME_PARTS; part++) {
            assert_true(tally_part_s(&thread->row.tally, part) > -1e-9);
            sum_s += tally_part_s(&thread->row.tally, part);
        }
        assert_true(fabs(sum_s - thread->row.wall_s) < 1e-5);
        longest_s = fmax(longest_s, thread->row.wall_s);
    }
    for (enum time_part part = 0; part < TIME_PARTS; part++)
        assert_true(report->elapsed.part_s[part] > -1e-6);
    list_each (wait, report->stacks.waits)
        blamed_s += wait->elapsed_s;
    assert_true(elapsed_all_s(&report->elapsed) > 0.9999 * longest_s);
    assert_true(elapsed_all_s(&report->elapsed) < 1.0001 * report->total.wall_s);
    assert_true(blamed_s < report->elapsed.part_s[PART_ASLEEP] + 1e-4);
}

static void the_parts_add_up_in_any_window(void **state)
{
    (void)state;
    for (int round = 0; round < 100; round++) {
        struct synthetic record = begin(100, 0);
        add_random_thread(&record);
        for (uint32_t cpu = random_below(4); cpu; cpu--) {
            synthetic_thread(&record, "worker", cpu, random_between(0, 1));
            add_random_thread(&record);
        }
        struct report whole = save_and_report(&record), part;
        struct build_options options = build_defaults();
        options.window.start_s = random_between(0, 0.5) * whole.total.wall_s;
        options.window.end_s = random_between(0.6, 1) * whole.total.wall_s;
        expect_parts_to_add_up(&whole);
        assert_int_equal(try_report(&part, options), BUILT);
        expect_parts_to_add_up(&part);
        report_free(&whole);
        report_free(&part);
        assert_int_equal(unlink("node.100.tacho"), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_shell_that_waits_for_its_child_is_no_loss),
        UNIT_TEST(a_pause_between_two_programs_is),
        UNIT_TEST(a_helper_that_starts_slowly_leaves_the_wait_to_its_reader),
        UNIT_TEST(a_writer_beside_a_busy_thread_is_no_loss),
        UNIT_TEST(threads_that_take_turns_at_a_lock_lose_half),
        UNIT_TEST(many_workers_do_not_hide_their_masters_files),
        UNIT_TEST(swap_is_named_in_place_of_files),
        UNIT_TEST(the_parts_add_up_in_any_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
