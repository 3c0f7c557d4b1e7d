/* Heat and power, on imitated trees of /sys. Names and units follow the kernel's documentation of
 * thermal_throttle, coretemp, k10temp and powercap. */
#include "check/node/sensors.h"
#include "imitated_files.h"
#include "unit.h"

#define THROTTLE "sys/devices/system/cpu/cpu%d/thermal_throttle/"
#define CHIP "sys/class/hwmon/hwmon%d/"
#define ZONE "sys/class/powercap/intel-rapl:%s/"

static struct sensors sensors;
static finding_list findings;

static void put_zone(const char *id, const char *name, const char *limit_uw)
{
    put(name, ZONE "name", id);
    put("1", ZONE "enabled", id);
    put("long_term", ZONE "constraint_0_name", id);
    put(limit_uw, ZONE "constraint_0_power_limit_uw", id);
    put("120000000", ZONE "constraint_0_max_power_uw", id);
}

static void put_chip(int chip, const char *name, const char *millidegrees)
{
    put(name, CHIP "name", chip);
    put(millidegrees, CHIP "temp1_input", chip);
    put("100000", CHIP "temp1_crit", chip);
}

static void start(void)
{
    uint32_t cpus[] = { 0, 1 };
    sensors = sensors_start(".", (cpu_list){ cpus, COUNT_OF(cpus), 0 }, 10);
}

static struct heat stop(size_t finding_count)
{
    sensors_sample(&sensors, 20);
    sensors_stop(&sensors);
    findings = (finding_list){ 0 };
    sensors_judge(&sensors, &findings);
    assert_int_equal(findings.count, finding_count);
    return sensors_heat(&sensors);
}

static void clean_up(void)
{
    sensors_free(&sensors);
    findings_free(&findings);
}

static void what_is_not_shown_is_not_zero(void **state)
{
    (void)state;
    start();
    struct heat heat = stop(0);
    assert_true(isnan(heat.throttled_cpus) && isnan(heat.celsius) && !sensors.packages.count);
    clean_up();
}

static void only_throttling_of_loaded_cpus_during_the_load_counts(void **state)
{
    (void)state;
    for (int cpu = 0; cpu < 3; cpu++) {
        put("7", THROTTLE "core_throttle_count", cpu);
        put("30", THROTTLE "package_throttle_count", cpu);
    }
    start();
    put("32", THROTTLE "package_throttle_count", 1);
    put("99", THROTTLE "package_throttle_count", 2);
    assert_near(stop(1).events_since_boot, 39, 0);
    assert_contains(finding_of(findings, "overheating"), "on 1 of 2 CPUs");
    clean_up();
}

static void hottest_moment_of_a_cpu_is_kept(void **state)
{
    (void)state;
    put_chip(0, "nvme", "105000");
    put_chip(1, "coretemp", "60000");
    put_chip(2, "k10temp", "98000");
    start();
    sensors_sample(&sensors, 11);
    put_chip(2, "k10temp", "50000");
    assert_near(stop(1).celsius, 98, 0);
    assert_contains(finding_of(findings, "overheating"), "98 C, and throttles itself at 100 C");
    clean_up();
}

static void lowered_limit_is_named_and_watts_survive_a_wrap(void **state)
{
    (void)state;
    put_zone("0", "package-0", "120000000");
    put_zone("0:0", "dram", "1000000");
    put_zone("1", "package-1", "45000000");
    put_zone("2", "package-2", "45000000");
    put("0", ZONE "enabled", "2");
    put("262100000000", ZONE "energy_uj", "1");
    start();
    put("5000000", ZONE "energy_uj", "1");
    sensors_sample(&sensors, 11);
    put("93000000", ZONE "energy_uj", "1");
    sensors_sample(&sensors, 13);
    stop(1);
    assert_contains(finding_of(findings, "power-limit"),
                    "package-1 is limited to 45 W of its rated 120 W");
    assert_int_equal(sensors.packages.count, 3);
    assert_true(isnan(sensors.packages.at[0].highest_watts));
    assert_near(sensors.packages.at[1].highest_watts, 44, 1e-9);
    clean_up();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(what_is_not_shown_is_not_zero),
        UNIT_TEST(only_throttling_of_loaded_cpus_during_the_load_counts),
        UNIT_TEST(hottest_moment_of_a_cpu_is_kept),
        UNIT_TEST(lowered_limit_is_named_and_watts_survive_a_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
