/* The size of a function's data from a few addresses, and the bound that its figures then give. */
#include "findings/code_bounds.h"
#include "report/functions/footprints.h"
#include "unit.h"

#include <math.h>

enum { ADDRESSES = 200, TRIALS = 200 };

static double estimate(unsigned arrays, uint32_t array_bytes)
{
    uint64_t addresses[ADDRESSES];
    for (int i = 0; i < ADDRESSES; i++)
        addresses[i] = ((uint64_t)random_below(arrays) << 40) + random_below(array_bytes);
    return footprint_bytes(addresses, ADDRESSES);
}

static void the_footprint_is_that_of_the_arrays_however_far_apart(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        unsigned arrays = 1 + random_below(8);
        uint32_t array_bytes = 1U << (12 + random_below(19));
        double found = estimate(arrays, array_bytes) / arrays / array_bytes;
        assert_true(found > 0.7 && found < 1.4);
    }
    assert_true(isnan(footprint_bytes((uint64_t[]){ 1, 1 << 20, 1 << 30 }, 3)));
}

enum data { UNSEEN, NEAR, FAR };

/* One turn of a loop. */
struct loop {
    enum work_measure width;
    double flops, arithmetic, accesses, bytes, instructions, cycles;
    enum data data;
};

/* The loop runs for a second at 1 GHz. */
static struct code_row row_of(struct loop loop)
{
    double turns = 1e9 / loop.cycles;
    struct code_row row = {
        .tally = { .cpu_s = 1, .samples = 60, .flops_source = FLOPS_BY_CODE },
        .counted_s = 1,
        .far_samples = loop.data == FAR,
        .near_samples = loop.data == NEAR,
    };
    row.tally.clock[CLOCK_BY_PROBE] = (struct clock_sum){ 1e9, 1, 1 };
    row.tally.flops = row.tally.code_flops = row.work[loop.width] = loop.flops * turns;
    row.work[WORK_ARITHMETIC_INSTRUCTIONS] = loop.arithmetic * turns;
    row.work[WORK_ACCESSES] = loop.accesses * turns;
    row.work[WORK_BYTES_LOADED] = loop.bytes * turns;
    row.work[WORK_INSTRUCTIONS] = loop.instructions * turns;
    return row;
}

/* The only function of a run on so many cores, whose peak is 16 FLOPs a cycle. */
static enum code_bound bound_in(const char *module, struct code_row row, double cores)
{
    struct hot_function function = { .module = (char *)module, .row = row, .share = 1 };
    struct library_report library = { .row = row, .share = 1 };
    struct report report = {
        .total = { .wall_s = 1 / cores, .tally.cpu_s = 1 },
        .efficiency.peak_flops_per_cycle = 16,
        .hosts = 1,
        .functions = { .at = &function, .count = 1 },
        .libraries = { .at = &library, .count = 1 },
        .processes = { .at = &(struct process_report){ 0 }, .count = 1 },
    };
    code_bounds_judge(&report);
    findings_free(&report.findings);
    return function.limits.bound;
}

static enum code_bound bound_of(struct code_row row)
{
    return bound_in("solver", row, 1);
}

static void each_kind_of_loop_gets_its_bound(void **state)
{
    static const struct {
        const char *name;
        struct loop loop;
        enum code_bound bound;
    } cases[] = {
        { "a triad on large arrays", { WORK_256_FLOPS, 8, 1, 3, 96, 6, 24, FAR }, BOUND_BY_MEMORY },
        { "in the second cache", { WORK_256_FLOPS, 8, 1, 3, 96, 6, 5, NEAR }, BOUND_BY_CACHE },
        { "as slow, data unseen", { WORK_256_FLOPS, 8, 1, 3, 96, 6, 24, UNSEEN }, BOUND_UNKNOWN },
        { "tile by tile", { WORK_256_FLOPS, 8, 1, 3, 96, 6, 2, FAR }, BOUND_BY_CACHE },
        { "a scalar triad", { WORK_SCALAR_FLOPS, 2, 2, 3, 24, 7, 3, FAR }, BOUND_BY_MEMORY },
        { "the same in cache", { WORK_SCALAR_FLOPS, 2, 2, 3, 24, 7, 2, NEAR }, BOUND_BY_SCALAR },
        { "pair forces", { WORK_SCALAR_FLOPS, 20, 20, 5, 40, 35, 30, FAR }, BOUND_BY_SCALAR },
        { "a blocked product", { WORK_256_FLOPS, 96, 12, 7, 128, 22, 7, FAR }, BOUND_BY_COMPUTE },
        { "a polynomial", { WORK_512_FLOPS, 128, 8, 0, 0, 10, 4, UNSEEN }, BOUND_BY_COMPUTE },
        { "a sort with one sum",
          { WORK_SCALAR_FLOPS, 1, 1, 30, 240, 90, 60, NEAR },
          BOUND_UNKNOWN },
        { "a recurrence", { WORK_SCALAR_FLOPS, 3, 3, 0, 0, 5, 8, UNSEEN }, BOUND_UNKNOWN },
        { "one in vectors", { WORK_512_FLOPS, 16, 1, 0, 0, 3, 4, UNSEEN }, BOUND_UNKNOWN },
        { "random branches", { WORK_SCALAR_FLOPS, 1, 1, 3, 24, 11, 17, NEAR }, BOUND_UNKNOWN },
        { "a division", { WORK_256_FLOPS, 8, 2, 2, 64, 6, 5, NEAR }, BOUND_UNKNOWN },
        { "denormals", { WORK_256_FLOPS, 8, 1, 2, 64, 5, 150, NEAR }, BOUND_UNKNOWN },
        { "three trips", { WORK_128_FLOPS, 6, 2, 8, 80, 34, 11, NEAR }, BOUND_UNKNOWN },
        { "a long stride", { WORK_SCALAR_FLOPS, 2, 1, 3, 24, 6, 80, FAR }, BOUND_UNKNOWN },
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct code_row row = row_of(cases[i].loop);
        if (bound_of(row) != cases[i].bound)
            fail_msg("%s: bound %d", cases[i].name, bound_of(row));
    }
}

static void thin_evidence_gives_no_bound(void **state)
{
    const struct loop triad = { WORK_256_FLOPS, 8, 1, 3, 96, 6, 24, FAR };
    struct code_row seldom_sampled = row_of(triad), found_late = row_of(triad);
    (void)state;
    seldom_sampled.tally.samples = 7;
    found_late.counted_s = 0.4;
    assert_int_equal(bound_of(seldom_sampled), BOUND_UNKNOWN);
    assert_int_equal(bound_of(found_late), BOUND_UNKNOWN);
    assert_true(isnan(code_bytes(&found_late)) && isnan(code_ipc(&found_late)));
    found_late.counted_s = 0.8;
    assert_int_equal(code_bytes_bound(&found_late), BOUND_LOWER);
}

static void cores_that_share_main_memory_get_less_of_it(void **state)
{
    struct code_row slow = row_of((struct loop){ WORK_256_FLOPS, 8, 1, 3, 96, 6, 120, FAR });
    (void)state;
    assert_int_equal(bound_of(slow), BOUND_UNKNOWN);
    assert_int_equal(bound_in("solver", slow, 128), BOUND_BY_MEMORY);
}

static void time_in_the_kernel_is_not_main_memory(void **state)
{
    struct code_row triad = row_of((struct loop){ WORK_256_FLOPS, 8, 1, 3, 96, 6, 48, FAR });
    (void)state;
    triad.tally.system_s = 0.1;
    assert_int_equal(bound_of(triad), BOUND_BY_MEMORY);
    triad.tally.system_s = 0.7;
    assert_int_equal(bound_of(triad), BOUND_UNKNOWN);
    triad.fault_s = 0.7;
    assert_int_equal(bound_of(triad), BOUND_BY_PAGE_FAULTS);
}

static void vectors_do_not_bound_a_function_whose_time_is_scalar(void **state)
{
    struct code_row row = row_of((struct loop){ WORK_128_FLOPS, 8, 4, 2, 32, 8, 4, NEAR });
    (void)state;
    row.tally.kind_s[CODE_VECTOR] = 0.3;
    assert_int_equal(bound_of(row), BOUND_BY_COMPUTE);
    row.tally.kind_s[CODE_SCALAR] = 0.7;
    assert_int_equal(bound_of(row), BOUND_UNKNOWN);
}

static void a_blas_kernel_is_held_against_the_peak_of_its_own_precision(void **state)
{
    struct code_row row = { .tally = { .cpu_s = 1, .samples = 60, .flops = 10e9 } };
    (void)state;
    row.tally.clock[CLOCK_BY_PROBE] = (struct clock_sum){ 1e9, 1, 1 };
    assert_int_equal(bound_of(row), BOUND_BY_COMPUTE);
    row.tally.precision_s[PRECISION_SINGLE] = 1;
    assert_int_equal(bound_of(row), BOUND_UNKNOWN);
}

static void the_maths_library_has_no_bound(void **state)
{
    struct code_row row = row_of((struct loop){ WORK_SCALAR_FLOPS, 60, 40, 20, 160, 70, 50, NEAR });
    (void)state;
    assert_int_equal(bound_in("libmodel.so", row, 1), BOUND_BY_SCALAR);
    assert_int_equal(bound_in("libm.so.6", row, 1), BOUND_UNKNOWN);
}

static void strays_have_no_rate_and_no_width(void **state)
{
    struct code_row row = row_of((struct loop){ WORK_SCALAR_FLOPS, 2, 2, 0, 0, 2e9, 1e9, UNSEEN });
    double share;
    (void)state;
    row.tally.kind_s[CODE_SCALAR] = row.width_s[WORK_SCALAR_FLOPS] = 1 / row.tally.samples;
    assert_near(code_flops(&row), 2, 1e-9);
    assert_true(isnan(code_mflops(&row)) && isnan(code_flops_at_width(&row, WORK_SCALAR_FLOPS)));
    assert_int_equal(code_main_width(&row, &share), FLOP_WIDTHS);
    assert_true(isnan(share));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_footprint_is_that_of_the_arrays_however_far_apart),
        UNIT_TEST(each_kind_of_loop_gets_its_bound),
        UNIT_TEST(thin_evidence_gives_no_bound),
        UNIT_TEST(cores_that_share_main_memory_get_less_of_it),
        UNIT_TEST(time_in_the_kernel_is_not_main_memory),
        UNIT_TEST(vectors_do_not_bound_a_function_whose_time_is_scalar),
        UNIT_TEST(a_blas_kernel_is_held_against_the_peak_of_its_own_precision),
        UNIT_TEST(the_maths_library_has_no_bound),
        UNIT_TEST(strays_have_no_rate_and_no_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
