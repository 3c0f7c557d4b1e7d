/* What the roofs are measured with, on imitated trees of /proc and /sys. */
#include "check/load/capacity.h"
#include "check/load/kernels.h"
#include "check/load/stream_kernels.h"
#include "check/node/memory_room.h"
#include "check/node/topology.h"
#include "imitated_files.h"
#include "unit.h"

#define CPU "sys/devices/system/cpu/cpu%u/"

static void put_cpu(unsigned cpu, int node, const char *core_cpus, const char *socket_cpus)
{
    static const char *const caches[][3] = { { "1", "Data", "32K" },
                                             { "1", "Instruction", "64K" },
                                             { "2", "Unified", "512K" },
                                             { "3", "Unified", "8192K" } };
    put(core_cpus, CPU "topology/thread_siblings_list", cpu);
    put("", CPU "node%d/cpulist", cpu, node);
    for (unsigned i = 0; i < COUNT_OF(caches); i++) {
        put(caches[i][0], CPU "cache/index%u/level", cpu, i);
        put(caches[i][1], CPU "cache/index%u/type", cpu, i);
        put(caches[i][2], CPU "cache/index%u/size", cpu, i);
        put(i == 3 ? socket_cpus : core_cpus, CPU "cache/index%u/shared_cpu_list", cpu, i);
    }
}

static void siblings_are_one_core_and_a_shared_cache_counts_once(void **state)
{
    static const char *const core_cpus[] = { "0,4", "1,5", "2,6", "3,7" };
    uint32_t allowed[] = { 5, 0, 1, 2, 4, 6 };
    (void)state;
    for (unsigned cpu = 0; cpu < 8; cpu++)
        put_cpu(cpu, cpu % 4 < 2 ? 0 : 12, core_cpus[cpu % 4], cpu % 4 < 2 ? "0-1,4-5" : "2-3,6-7");

    core_places cores = topology_of(".", (cpu_list){ allowed, COUNT_OF(allowed), 0 });
    assert_int_equal(cores.count, 3);
    assert_true(cores.at[0].cpu == 5 && cores.at[1].cpu == 0 && cores.at[2].cpu == 2);
    assert_true(cores.at[1].numa_node == 0 && cores.at[2].numa_node == 12);
    assert_near(topology_cache_bytes(cores), 1024 * (3 * (32 + 512) + 2 * 8192), 0);
    free(cores.at);
}

static void expect_room(double bytes, const char *limit)
{
    struct memory_room room = memory_room(".");
    assert_near(room.bytes, bytes, 0);
    assert_contains(room.limit, limit);
}

static void the_tightest_limit_of_any_group_above_counts(void **state)
{
    (void)state;
    put("MemTotal:  99999 kB\nMemAvailable:   9000 kB", "proc/meminfo");
    put("0::/job/step/task", "proc/self/cgroup");
    put("max", "sys/fs/cgroup/job/step/task/memory.max");
    expect_room(9000 * 1024, "free memory");

    put("5000000", "sys/fs/cgroup/job/memory.max");
    put("3000000", "sys/fs/cgroup/job/memory.current");
    put("active_file 7\ninactive_file 1000000", "sys/fs/cgroup/job/memory.stat");
    expect_room(3000000, "cgroup");
    put("2500000", "sys/fs/cgroup/job/step/memory.high");
    expect_room(2500000, "cgroup");

    /* A container under version 1 has its own group at the top of the mount. */
    put("5:cpu:/\n4:memory:/docker/abc\n0::/", "proc/self/cgroup");
    put("800000", "sys/fs/cgroup/memory/memory.limit_in_bytes");
    put("300000", "sys/fs/cgroup/memory/memory.usage_in_bytes");
    put("inactive_file 1\ntotal_inactive_file 100000", "sys/fs/cgroup/memory/memory.stat");
    expect_room(600000, "cgroup");
}

static void each_stream_kernel_does_its_triad_and_no_more(void **state)
{
    enum { LENGTH = 2 * STREAM_ALIGNMENT / sizeof(double), USED = LENGTH / 2 };
    static _Alignas(STREAM_ALIGNMENT) double a[LENGTH], b[LENGTH], c[LENGTH];
    (void)state;
    for (enum width width = WIDTH_128; cpu_has_width(width); width++)
        for (enum stream_kind kind = 0; kind < STREAM_KINDS; kind++) {
            for (int i = 0; i < LENGTH; i++) {
                a[i] = -1;
                b[i] = i;
                c[i] = 1000 * i;
            }
            stream_kernel(kind, width)(a, b, c, USED * sizeof *a, 2);
            for (int i = 0; i < LENGTH; i++)
                assert_true(a[i] == (i < USED && kind != STREAM_LOADS ? 3001 * i : -1));
        }
}

static void each_numa_node_is_measured_by_itself(void **state)
{
    finding_list findings = { 0 };
    cpu_list cpus = { 0 };
    (void)state;
    assert_int_equal(list_allowed_cpus(&cpus), 0);
    cpus.count = cpus.count > 1 ? 2 : 1;
    for (size_t i = 0; i < cpus.count; i++)
        put_cpu(cpus.at[i], 3 * (int)i, i ? "1" : "0", i ? "1" : "0");
    put("MemAvailable: 160000 kB", "proc/meminfo");

    struct capacity capacity = capacity_measure(".", cpus, &findings);
    assert_null(finding_of(findings, "no-roof"));
    assert_int_equal(capacity.whole.cores, cpus.count);
    assert_int_equal(capacity.numa_nodes.count, cpus.count);
    list_each (each, capacity.numa_nodes) {
        assert_int_equal(each->node, 3 * (each - capacity.numa_nodes.at));
        assert_true(each->bandwidth.cores == 1 && each->bandwidth.gb_per_s > 0);
    }
    free(capacity.numa_nodes.at);
    free(cpus.at);
    findings_free(&findings);
}

static void what_cannot_be_measured_has_its_reason(void **state)
{
    finding_list findings = { 0 };
    cpu_list cpus = { 0 };
    (void)state;
    assert_int_equal(list_allowed_cpus(&cpus), 0);
    cpus.count = 1;
    put("0::/", "proc/self/cgroup");
    put("100000000", "sys/fs/cgroup/memory.max");

    struct capacity capacity = capacity_measure(".", cpus, &findings);
    assert_true(capacity.roofs.rates[ROOF_SCALAR] > 0 && isnan(capacity.whole.gb_per_s));
    for (enum roof roof = ROOF_L1; roof < ROOFS; roof++)
        assert_true(isnan(capacity.roofs.rates[roof]));
    assert_int_equal(findings.count, 2);
    assert_contains(findings.at[0].message, "does not give their sizes");
    assert_contains(findings.at[1].message, "the cgroup's memory limit leaves 100 MB");
    free(capacity.numa_nodes.at);
    free(cpus.at);
    findings_free(&findings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(siblings_are_one_core_and_a_shared_cache_counts_once),
        UNIT_TEST(the_tightest_limit_of_any_group_above_counts),
        UNIT_TEST(each_stream_kernel_does_its_triad_and_no_more),
        UNIT_TEST(each_numa_node_is_measured_by_itself),
        UNIT_TEST(what_cannot_be_measured_has_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
