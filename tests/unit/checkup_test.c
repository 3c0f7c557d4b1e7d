/* Nodes that no test machine is: large, hybrid, throttled, or with an old kernel or PAPI. */
#include "metrics/checkup_build.h"
#include "metrics/health.h"
#include "render/checkup.h"
#include "unit.h"

#include <errno.h>

enum { CPUS = 24, SLEEPS = 1000 };

static struct report profile;
static struct checkup node;

static void set_speed(unsigned cpu, enum stage stage, enum kernel kernel, double ghz, double duty)
{
    double flops_per_cycle = kernel == KERNEL_SCALAR ? 2 : kernel == KERNEL_AVX2 ? 16 : 32;
    node.cpus.at[cpu].results[stage][kernel] = (struct trial_result){
        .was_run = true, .ghz = ghz, .gflops = ghz * flops_per_cycle * duty, .cpu_s = 0.1
    };
}

static void set_cpus(unsigned first, unsigned count, double ghz, double duty)
{
    for (unsigned cpu = first; cpu < first + count; cpu++)
        for (enum stage stage = 0; stage < STAGES; stage++) {
            set_speed(cpu, stage, KERNEL_SCALAR, ghz, duty);
            set_speed(cpu, stage, KERNEL_AVX2, ghz, duty);
        }
}

static int make_healthy_haswell(void **state)
{
    (void)state;
    profile = (struct report){ .efficiency.peak_flops_per_cycle = 16 };
    node = (struct checkup){ .profile = &profile, .nominal_ghz = 2.5 };
    for (uint32_t cpu = 0; cpu < CPUS; cpu++)
        *list_add(&node.cpus) =
            (struct checked_cpu){ .number = cpu,
                                  .policy = { "performance", "acpi-cpufreq", 3.3, 3.3 } };
    set_cpus(0, CPUS, 2.9, 1);
    return 0;
}

static int free_node(void **state)
{
    (void)state;
    checkup_free(&node);
    report_free(&profile);
    return 0;
}

static void expect_findings(size_t count, const char *code, const char *part)
{
    health_judge(&node);
    assert_int_equal(profile.findings.count, count);
    if (code)
        assert_contains(finding_of(profile.findings, code), part);
}

static void healthy_node_raises_nothing(void **state)
{
    (void)state;
    expect_findings(0, NULL, NULL);
    assert_true(checkup_is_healthy(&node));
}

static void throttled_node_has_low_clock(void **state)
{
    (void)state;
    set_cpus(0, CPUS, 0.363, 1);
    expect_findings(1, "low-clock", "0.363 GHz, 15% of the nominal 2.50");
    assert_false(checkup_is_healthy(&node));
}

static void clock_that_falls_only_together_points_to_power(void **state)
{
    (void)state;
    for (unsigned cpu = 0; cpu < CPUS; cpu++)
        set_speed(cpu, STAGE_TOGETHER, KERNEL_AVX2, 1.2, 1);
    expect_findings(1, "low-clock", "A core on its own is not");
}

static void avx512_may_lower_the_clock(void **state)
{
    (void)state;
    for (unsigned cpu = 0; cpu < CPUS; cpu++)
        set_speed(cpu, STAGE_TOGETHER, KERNEL_AVX512, 1.5, 1);
    expect_findings(0, NULL, NULL);
}

static void one_slow_core_is_named(void **state)
{
    (void)state;
    set_cpus(17, 1, 1.45, 1);
    expect_findings(1, "slow-thread", "CPU 17 reached at most 50% of its peers' clock");
    assert_true(node.cpus.at[17].is_slow && !node.cpus.at[16].is_slow);
    assert_false(checkup_is_healthy(&node));
}

static void one_slow_socket_is_found(void **state)
{
    (void)state;
    set_cpus(CPUS / 2, CPUS / 2, 1.2, 1);
    expect_findings(6, "slow-thread", "CPU 12 ");
    assert_contains(profile.findings.at[5].message, "7 more CPUs");
}

static void one_disturbed_trial_and_a_busy_sibling_are_forgiven(void **state)
{
    (void)state;
    set_speed(3, STAGE_TOGETHER, KERNEL_AVX2, 1, 0.2);
    set_cpus(4, 1, 2.9, 0.5);
    expect_findings(0, NULL, NULL);
}

static void duty_cycling_shows_in_one_cores_rate(void **state)
{
    (void)state;
    set_cpus(5, 1, 2.9, 0.25);
    expect_findings(1, "slow-thread", "CPU 5 reached at most 25% of its peers' GFLOPS");
}

static void duty_cycling_shows_in_the_nodes_rate(void **state)
{
    (void)state;
    set_cpus(0, CPUS, 2.9, 0.125);
    expect_findings(1, "low-rate", "2.0 FLOPs a cycle");
}

static void efficiency_cores_have_their_own_peers(void **state)
{
    (void)state;
    set_cpus(16, 8, 2, 0.5);
    for (unsigned cpu = 16; cpu < CPUS; cpu++)
        node.cpus.at[cpu].policy.top_ghz = node.cpus.at[cpu].policy.limit_ghz = 2.2;
    expect_findings(0, NULL, NULL);
}

static void starved_cpu_is_not_judged(void **state)
{
    (void)state;
    set_cpus(2, 1, 0.5, 1);
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        node.cpus.at[2].results[STAGE_TOGETHER][kernel].cpu_s = 0.001;
    expect_findings(1, "not-judged", "1 of 24");
    assert_true(checkup_is_healthy(&node));
}

static void governors_that_hold_the_clock_down_are_named(void **state)
{
    (void)state;
    node.cpus.at[0].policy = (struct cpu_policy){ "powersave", "intel_pstate", 3.3, 2.5 };
    node.cpus.at[1].policy = (struct cpu_policy){ "powersave", "acpi-cpufreq", 3.3, 3.3 };
    node.cpus.at[2].policy.limit_ghz = 1.2;
    expect_findings(2, "governor", "holds CPU 1 at");
    assert_contains(profile.findings.at[1].message, "caps CPU 2 at 1.20");
}

/* The table for a load of one thread that counted 40 GFLOP. The caller frees it. */
static char *table_of(struct probed_node probed, double true_flops, uint32_t interrupted)
{
    struct synthetic record =
        synthetic_begin((struct synthetic_process){ .pmu = "bdw_ep", .flops = FLOPS_COUNTERS });
    struct workload_log log = { .sleep_test = { 0, SLEEPS, interrupted } };
    char *text = NULL;
    size_t bytes;

    synthetic_thread(&record, "tacho", 0, 0);
    synthetic_work(&record, (struct synthetic_work){ .seconds = 1, .ghz = 2.9, .gflops = 40 });
    *list_add(&log.trials) =
        (struct trial){ record.thread->tid, 0, STAGE_TOGETHER, KERNEL_AVX2, true_flops };
    synthetic_save(&record, ".");
    profile = whole_report();
    checkup_build(&node, &profile, &log, &probed);
    FILE *out = open_memstream(&text, &bytes);
    render_checkup_table(&node, &(struct render_options){ 0 }, out);
    fclose(out);
    free(log.trials.at);
    free_node(NULL);
    return text;
}

static void expect_in_table(char *table, const char *part, const char *absent)
{
    assert_contains(table, part);
    assert_null(strstr(table, absent));
    free(table);
}

static void each_obstacle_has_its_remedy(void **state)
{
    const struct probed_node good = { .papi = { 7, 2, 0, .pmu = "bdw_ep" } };
    struct probed_node other = good;
    (void)state;

    expect_in_table(table_of(good, 40e9, 0), "counted 100.0% of", "flops-mismatch");
    expect_in_table(table_of(good, 80e9, 0), "flops-mismatch", "timers-interrupt");
    expect_in_table(table_of(good, 40e9, 7), "timers-interrupt: Sampling ended 7 of 1000",
                    "papi-version");
    other.papi.minor = 0;
    expect_in_table(table_of(other, 40e9, 0), "papi-version: PAPI 7.0.0 cuts", "divide");
    other = (struct probed_node){ { "3", false }, EACCES, NULL, good.papi };
    expect_in_table(table_of(other, 40e9, 0), "perf_event_paranoid is 3", "in a container");
    other = (struct probed_node){ { "2", true }, EPERM, NULL, good.papi };
    expect_in_table(table_of(other, 40e9, 0), "CAP_PERFMON", "perf_event_paranoid is");
}

#define NODE_TEST(function) \
    cmocka_unit_test_setup_teardown(function, make_healthy_haswell, free_node)

int main(void)
{
    const struct CMUnitTest tests[] = {
        NODE_TEST(healthy_node_raises_nothing),
        NODE_TEST(throttled_node_has_low_clock),
        NODE_TEST(clock_that_falls_only_together_points_to_power),
        NODE_TEST(avx512_may_lower_the_clock),
        NODE_TEST(one_slow_core_is_named),
        NODE_TEST(one_slow_socket_is_found),
        NODE_TEST(one_disturbed_trial_and_a_busy_sibling_are_forgiven),
        NODE_TEST(duty_cycling_shows_in_one_cores_rate),
        NODE_TEST(duty_cycling_shows_in_the_nodes_rate),
        NODE_TEST(efficiency_cores_have_their_own_peers),
        NODE_TEST(starved_cpu_is_not_judged),
        NODE_TEST(governors_that_hold_the_clock_down_are_named),
        UNIT_TEST(each_obstacle_has_its_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
