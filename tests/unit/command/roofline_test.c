/* Which roof a function is held against. */
#include "report/functions/roofline.h"
#include "unit.h"

static const struct roofs roofs = { { 10, 20, 40, NAN, 200, 80, 30, 12, 4 } };

static const struct example {
    enum code_bound bound;
    enum work_measure width;
    double gflops, gb_per_s, busy_cpus;
    bool is_single;
    enum roof roof;
    double share; /* 0 if it has no roof */
} examples[] = {
    { BOUND_BY_MEMORY, WORK_256_FLOPS, 1, 3, 1, false, ROOF_MEMORY, 0.25 },
    { BOUND_BY_MEMORY, WORK_256_FLOPS, 1, 3, 8, false, ROOF_MEMORY_SHARE, 0.75 },
    { BOUND_BY_MEMORY, WORK_256_FLOPS, 1, 9, 2, false, ROOF_MEMORY, 0.75 },
    { BOUND_BY_MEMORY, WORK_256_FLOPS, 1, 18, 1, false, ROOF_MEMORY, 1.5 },
    { BOUND_BY_CACHE, WORK_256_FLOPS, 10, 150, 1, false, ROOF_L1, 0.75 },
    { BOUND_BY_CACHE, WORK_256_FLOPS, 5, 84, 1, false, ROOF_L2, 1.05 },
    { BOUND_BY_CACHE, WORK_256_FLOPS, 1, 6, 1, false, ROOF_L3, 0.2 },
    { BOUND_BY_COMPUTE, WORK_128_FLOPS, 15, 5, 1, false, ROOF_128, 0.75 },
    { BOUND_BY_COMPUTE, WORK_256_FLOPS, 60, 0, 1, true, ROOF_256, 0.75 },
    { BOUND_BY_COMPUTE, WORK_512_FLOPS, 60, 0, 1, false, ROOF_SCALAR, 0 },
    { BOUND_BY_SCALAR, WORK_SCALAR_FLOPS, 2, 4, 1, true, ROOF_SCALAR, 0.2 },
    { BOUND_BY_SCALAR, WORK_SCALAR_FLOPS, 1, 50, 1, false, ROOF_L1, 0.25 },
};

static struct hot_function function_of(const struct example *example)
{
    struct code_row row = { .tally = { .cpu_s = 1, .samples = 60 }, .counted_s = 1 };
    row.tally.flops = row.tally.code_flops = row.work[example->width] = example->gflops * 1e9;
    row.work[WORK_SINGLE_FLOPS] = example->is_single ? row.tally.flops : 0;
    row.work[WORK_BYTES_LOADED] = example->gb_per_s * 1e9;
    return (struct hot_function){ .row = row, .limits.bound = example->bound };
}

static void each_function_is_held_against_the_roof_of_its_bound(void **state)
{
    (void)state;
    for (const struct example *each = examples; each < examples + COUNT_OF(examples); each++) {
        struct report report = { .hosts = 1,
                                 .total = { .wall_s = 1, .tally.cpu_s = each->busy_cpus } };
        list_add(&report.processes)->cpu_model = string_format("  A CPU");
        *list_add(&report.functions) = function_of(each);
        roofline_add(&report, (struct roofline){ string_format("node"), string_format("A CPU"),
                                                 .roofs = roofs });

        struct ceiling ceiling = report.functions.at->limits.ceiling;
        assert_int_equal(ceiling.roof, each->roof);
        assert_near(ceiling.mflops, each->share ? 1e3 * each->gflops / each->share : 0, 1e-9);
        report_free(&report);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_function_is_held_against_the_roof_of_its_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
