/* The time for which cgroups' quotas held a process back, on imitated trees. */
#include "environment/allowance.h"
#include "imitated_files.h"

static void version_1_adds_the_groups_above(void **state)
{
    static const char *const controllers[] = { "cpu", "cpu,cpuacct", "cpuacct,cpu" };
    (void)state;
    put("nr_throttled 0\nthrottled_time 0", "sys/fs/cgroup/cpu/pod/job/task/cpu.stat");
    put("nr_throttled 1\nthrottled_time 20", "sys/fs/cgroup/cpu/pod/job/cpu.stat");
    put("nr_throttled 9\nthrottled_time 700", "sys/fs/cgroup/cpu/pod/cpu.stat");
    put("nr_throttled 9\nthrottled_time 5000", "sys/fs/cgroup/cpu/pod/other/cpu.stat");
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        char *groups = string_format("4:cpuset:/\n3:%s:/pod/job/task\n0::/", controllers[i]);
        put(groups, "proc/self/cgroup");
        assert_int_equal(allowance_throttled_ns("."), 720);
        free(groups);
    }
}

static void a_container_has_its_group_at_the_mount(void **state)
{
    (void)state;
    put("3:cpu:/docker/abc", "proc/self/cgroup");
    put("throttled_time 300", "sys/fs/cgroup/cpu/cpu.stat");
    assert_int_equal(allowance_throttled_ns("."), 300);
    put("0::/", "proc/self/cgroup");
    put("throttled_usec 4", "sys/fs/cgroup/cpu.stat");
    assert_int_equal(allowance_throttled_ns("."), 4000);
}

static void version_2_passes_groups_without_the_controller(void **state)
{
    (void)state;
    put("0::/slice/job/task", "proc/self/cgroup");
    put("usage_usec 90", "sys/fs/cgroup/slice/job/task/cpu.stat");
    put("usage_usec 90\nthrottled_usec 0", "sys/fs/cgroup/slice/job/cpu.stat");
    put("usage_usec 99\nthrottled_usec 7", "sys/fs/cgroup/slice/cpu.stat");
    assert_int_equal(allowance_throttled_ns("."), 7000);

    put("", "sys/fs/cgroup/slice/job/task/cpu.stat.local");
    put("throttled_usec 5", "sys/fs/cgroup/slice/job/cpu.stat.local");
    assert_int_equal(allowance_throttled_ns("."), 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(version_1_adds_the_groups_above),
        UNIT_TEST(a_container_has_its_group_at_the_mount),
        UNIT_TEST(version_2_passes_groups_without_the_controller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
