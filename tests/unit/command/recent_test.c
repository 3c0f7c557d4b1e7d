/* What two looks at a running process say of the time between them. */
#include "top/recent.h"
#include "unit.h"

static const uint64_t second_ns = 1000000000;
static uint64_t no_events[1];

/* A thread that has run without a pause since time 0, and calls a BLAS routine at 1 GFLOPS. */
static struct recording look_at(uint64_t seconds, double returned_s)
{
    struct recording recording = { .process.interval_us = 10000 };
    struct thread_log *log = list_add(&recording.threads);
    *list_add(&recording.regions) = (struct hooked_region){ "dgemm_", .is_blas = true };
    log->totals = (struct thread_totals){ .tid = 1,
                                          .last_ns = seconds * second_ns,
                                          .reading = { seconds * second_ns, .events = no_events } };
    *list_add(&log->credits) = (struct credit){ .blas_flops = (uint64_t)(returned_s * 1e9),
                                                .inside_s = returned_s,
                                                .open_since_s = returned_s };
    return recording;
}

static struct marks marks_at_100_s(void)
{
    struct marks marks = { 100 * second_ns, { 0 } };
    struct recording first = look_at(100, 0);
    recent_cut(&first, &marks, 100 * second_ns);
    assert_int_equal(first.threads.count, 0);
    recording_free(&first);
    return marks;
}

static void a_long_unlisted_call_gives_only_its_recent_part(void **state)
{
    struct marks marks = marks_at_100_s();
    struct recording second = look_at(102, 101.5);
    (void)state;
    second.threads.at[0].totals.short_blas_flops = 101500000000;
    recent_cut(&second, &marks, 102 * second_ns);
    assert_in_range(second.threads.at[0].totals.short_blas_flops, 1499999000, 1500001000);
    assert_int_equal(second.threads.at[0].totals.reading.cpu_ns, 2 * second_ns);
    recording_free(&second);
    free(marks.threads.at);
}

static void so_does_a_listed_one(void **state)
{
    struct marks marks = marks_at_100_s();
    struct recording second = look_at(102, 101.5);
    struct thread_log *log = second.threads.at;
    (void)state;
    *list_add(&log->calls) = (struct call){ 0, 101.5, 101500000000, .is_outermost_blas = true };
    log->totals.short_blas_flops = 7;
    recent_cut(&second, &marks, 102 * second_ns);
    assert_in_range(log->calls.at[0].blas_flops, 1499999000, 1500001000);
    assert_int_equal(log->totals.short_blas_flops, 7);
    assert_true(log->credits.at[0].open_since_s == 1.5);
    recording_free(&second);
    free(marks.threads.at);
}

static void a_thread_that_fell_asleep_lives_to_the_end_of_the_cut(void **state)
{
    struct marks marks = marks_at_100_s();
    struct recording second = look_at(101, 0);
    const struct thread_totals *totals = &second.threads.at[0].totals;
    (void)state;
    recent_cut(&second, &marks, 104 * second_ns);
    assert_int_equal(totals->last_ns - totals->start_ns, 4 * second_ns);
    assert_int_equal(totals->reading.cpu_ns, second_ns);
    recording_free(&second);
    free(marks.threads.at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_long_unlisted_call_gives_only_its_recent_part),
        UNIT_TEST(so_does_a_listed_one),
        UNIT_TEST(a_thread_that_fell_asleep_lives_to_the_end_of_the_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
