/* Fills a real record file as a day-long run would, without waiting for it. */
#include "store/series.h"
#include "store/stack_tree.h"
#include "store/store.h"
#include "unit.h"

#include <sys/stat.h>

static const double day_s = 86400;

struct scenario {
    unsigned threads, events;
    double interval_s;
    double shortest_call_s; /* every call lasts just long enough to be listed */
    double widest_gap;      /* between kept samples, as a share of the run */
    bool has_stacks;
};

struct writer {
    struct series series;
    double last_s;
};

/* Writes what is due by now_s, and returns the longest gap between two of those items. */
static double catch_up(struct writer *writer, enum block_type type, struct scenario scenario,
                       double now_s)
{
    bool is_call = type == BLOCK_CALLS;
    size_t bytes = is_call ? sizeof(struct record_call)
                           : sizeof(struct record_sample) + record_reading_bytes(scenario.events);
    for (;;) {
        double gap_s = ldexp(is_call ? scenario.shortest_call_s : scenario.interval_s,
                             (int)writer->series.level);
        if (writer->last_s + gap_s > now_s)
            return gap_s;
        if (!series_next(&writer->series, type, 0, bytes))
            fail_msg("the record was full after %.0f s", writer->last_s);
        series_commit(&writer->series, bytes, scenario.threads);
        writer->last_s += gap_s;
    }
}

/* No stack comes twice, so the tree takes all the room that it may. */
static void add_stacks(unsigned count)
{
    struct stack_frame frames[20];
    while (count--) {
        for (size_t i = 0; i < COUNT_OF(frames); i++)
            frames[i] = (struct stack_frame){ random_below(1 << 20), .kind = FRAME_CODE };
        assert_true(stack_tree_add(0, frames, COUNT_OF(frames)));
    }
}

static void run_for_a_day(struct scenario scenario)
{
    enum { STEPS = 400 };
    struct writer(*writers)[2] = allocate(scenario.threads, sizeof *writers);
    struct stat file;
    double gap_s = 0;

    assert_int_equal(store_open(".", 0600, &(struct record_header){ .host = "node" }), 0);
    stack_tree_after_fork();
    for (int step = STEPS; step >= 0; step--) {
        add_stacks(scenario.has_stacks ? 200 : 0);
        for (unsigned i = 0; i < scenario.threads; i++) {
            double now_s = day_s * pow(0.95, step);
            gap_s = fmax(gap_s, catch_up(&writers[i][0], BLOCK_SAMPLES, scenario, now_s));
            catch_up(&writers[i][1], BLOCK_CALLS, scenario, now_s);
        }
    }
    store_close(false);
    free(writers);
    assert_int_equal(stat(store_path(), &file), 0);
    print_message("%u threads, %u events, %g ms%s: %.1f MB; the last samples are %.0f s apart\n",
                  scenario.threads, scenario.events, scenario.interval_s * 1e3,
                  scenario.has_stacks ? ", a full tree of stacks" : "", (double)file.st_size / 1e6,
                  gap_s);
    assert_true(file.st_size <= 64000000);
    assert_int_equal(store_header()->limits, 0);
    assert_true(gap_s <= scenario.widest_gap * day_s);
}

static void a_day_of_128_threads_fits_and_is_covered_to_its_end(void **state)
{
    (void)state;
    run_for_a_day((struct scenario){ 128, 8, 0.01, 3e-4, 0.04, false });
}

static void so_does_one_with_every_event_at_the_shortest_interval(void **state)
{
    (void)state;
    run_for_a_day((struct scenario){ 128, RECORD_MAX_EVENTS, 0.001, 3e-4, 0.05, false });
}

static void so_does_one_of_1024_threads(void **state)
{
    (void)state;
    run_for_a_day((struct scenario){ 1024, 8, 0.01, 3e-4, 0.25, false });
}

static void so_does_one_whose_stacks_fill_their_tree(void **state)
{
    (void)state;
    run_for_a_day((struct scenario){ 128, 8, 0.01, 3e-4, 0.04, true });
}

static void two_threads_keep_far_more(void **state)
{
    (void)state;
    run_for_a_day((struct scenario){ 2, 0, 0.01, 3e-4, 0.0005, false });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_day_of_128_threads_fits_and_is_covered_to_its_end),
        UNIT_TEST(so_does_one_with_every_event_at_the_shortest_interval),
        UNIT_TEST(so_does_one_of_1024_threads),
        UNIT_TEST(so_does_one_whose_stacks_fill_their_tree),
        UNIT_TEST(two_threads_keep_far_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
