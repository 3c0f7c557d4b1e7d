/* The parts of counting in turns that need no running code. */
#include "turns/schedule.h"
#include "unit.h"

#include <inttypes.h>

#define MS UINT64_C(1000000)

static double as_share(int64_t ratio)
{
    return (double)ratio / RATIO_ONE;
}

static void observe(double true_share, double guessed_share)
{
    struct turn_sums bare = { 100 * MS, 0, 1000000 };
    struct turn_sums counted = { 10 * MS, (uint64_t)(guessed_share * 1e7),
                                 (uint64_t)(1e5 * (1 - true_share)) };
    cost_observe(&counted, &bare, false);
    cost_keep_observation();
}

static void the_cost_is_measured_through_noise_and_changes_of_work(void **state)
{
    (void)state;
    const struct turn_sums turn = { 10 * MS, 2 * MS, 1000 };
    assert_false(cost_is_measured());
    assert_near(as_share(cost_share(&turn)), 0.1, 0.01);
    for (int round = 0; round < 20; round++) {
        double share = round % 4 ? random_between(0.1, 0.5) : random_between(-0.3, -0.1);
        for (int i = 0; i < 30; i++)
            observe(i % 5 ? share + random_between(-0.01, 0.01) : random_between(-3, 0.9), 0.2);
        assert_true(cost_is_measured());
        assert_true(fabs(as_share(cost_share(&turn)) - share) < 0.011);
        assert_true((double)cost_to_budget(turn.guessed_ns) > 1e7 * (fabs(share) - 0.011));
    }
}

static void bursts_have_their_rate_and_the_time_between_them_has_none(void **state)
{
    (void)state;
    struct strata strata = { .is_inside = true };
    strata_count(&strata, 4 * MS, 4000);
    strata_close_turn(&strata, 4000);
    assert_near(strata_estimate(&strata, 16 * MS), 16000, 0.001);

    strata.is_inside = false;
    strata_estimate(&strata, 16 * MS);
    assert_int_equal(strata.unknown_in_a_row, 1);
    strata_count(&strata, 4 * MS, 0);
    strata_close_turn(&strata, 0);
    assert_int_equal(strata_estimate(&strata, 16 * MS), 0);

    strata.is_inside = true;
    assert_near(strata_estimate(&strata, 8 * MS), 8000, 0.001);
}

static void a_kernel_is_divided_by_the_time_on_each_side_of_the_hooks(void **state)
{
    (void)state;
    const struct call_split half = { { 2 * MS, 0 }, { 2 * MS, 0 } },
                            inside = { .in_calls = { MS, 0 } };
    struct call_split known = { 0 };
    assert_false(call_split_is_guess(&known, half));
    call_split_count(&known, (struct call_split){ .own = { 30 * MS, 30000 } });
    assert_true(call_split_is_guess(&known, half));
    assert_true(call_split_most_own_flops(&known, half) == UINT64_MAX);
    assert_near(as_share((int64_t)call_split_own_share(&known, half)), 0.5, 0.001);

    call_split_count(&known, (struct call_split){ .in_calls = { 2 * MS, 6000 } });
    assert_false(call_split_is_guess(&known, half));
    assert_near(as_share((int64_t)call_split_own_share(&known, half)), 0.25, 0.001);
    assert_int_equal(call_split_own_share(&known, inside), 0);
    assert_near(call_split_most_own_flops(&known, (struct call_split){ .own = { 4 * MS, 3000 } }),
                2000, 0.01);
}

/* The other registers hold constants, hashes and the counters of inner loops. */
static void sample(struct strides *strides, unsigned number, uintptr_t value)
{
    struct cpu_registers registers;
    static unsigned samples;
    samples++;
    for (unsigned i = 0; i < COUNT_OF(registers.at); i++)
        registers.at[i] = i % 3 == 0   ? 1234567
                          : i % 3 == 1 ? (uintptr_t)(2 * samples % 5) << 40 | random_below(1 << 30)
                                       : samples % 2 * 50000;
    registers.at[number] = value;
    strides_sample(strides, &registers);
}

static void a_register_shows_progress_until_it_falls_out_of_step(void **state)
{
    (void)state;
    for (int round = 0; round < 100; round++) {
        struct strides strides = { 0 };
        unsigned number = random_below(CPU_DWARF_SP);
        intptr_t step = (random_below(2) ? 1 : -1) * (1000 + (intptr_t)random_below(1 << 24));
        intptr_t value = INT64_C(1) << 36;
        uint64_t progress;
        sample(&strides, number, value);
        strides_begin_turn(&strides);
        for (int i = 0; i < 3; i++) {
            sample(&strides, number, value += step);
            strides_count(&strides);
        }
        assert_int_equal(strides_choose(&strides), 3 * imaxabs(step));
        sample(&strides, number, value += 5 * step);
        assert_true(strides_take(&strides, &progress));
        assert_int_equal(progress, 5 * imaxabs(step));
        sample(&strides, number, value - step);
        assert_false(strides_take(&strides, &progress));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_cost_is_measured_through_noise_and_changes_of_work),
        UNIT_TEST(bursts_have_their_rate_and_the_time_between_them_has_none),
        UNIT_TEST(a_kernel_is_divided_by_the_time_on_each_side_of_the_hooks),
        UNIT_TEST(a_register_shows_progress_until_it_falls_out_of_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
