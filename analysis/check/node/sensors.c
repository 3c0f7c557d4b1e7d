#include "check/node/sensors.h"

#include "findings/codes.h"
#include "util/files.h"
#include "util/strings.h"

#include <fnmatch.h>
#include <glob.h>
#include <math.h>
#include <string.h>

/* The energy counter moves about once a millisecond, so a short interval would be rough. */
static const double shortest_interval_s = 0.1;
static const double least_margin_celsius = 3; /* under the critical temperature */
static const double lowest_rated_share = 0.9; /* of its rated power: a lower limit is a cap */

static double read_number(const char *directory, const char *name)
{
    return file_number_after(directory, name, "");
}

static bool file_matches(const char *directory, const char *name, const char *pattern)
{
    char *line = file_line_after(directory, name, "");
    bool matches = line && !fnmatch(pattern, line, 0);
    free(line);
    return matches;
}

static glob_t find(const char *directory, const char *pattern)
{
    char *whole = string_format("%s/%s", directory, pattern);
    glob_t found = { 0 };
    glob(whole, 0, NULL, &found);
    free(whole);
    return found;
}

/* Older CPUs have no count for the package. */
static double read_throttle_count(const char *directory)
{
    return read_number(directory, "core_throttle_count") +
           fmax(0, read_number(directory, "package_throttle_count"));
}

static void add_throttle_count(struct sensors *sensors, const char *root, uint32_t cpu)
{
    char *directory = string_format("%s/sys/devices/system/cpu/cpu%u/thermal_throttle", root, cpu);
    double count = read_throttle_count(directory);
    if (isnan(count))
        free(directory);
    else
        *list_add(&sensors->throttle_counts) = (struct throttle_count){ directory, count, count };
}

/* The other chips are disks, network cards and the like. */
static void add_thermometers(struct sensors *sensors, const char *chip)
{
    if (!file_matches(chip, "name", "coretemp") && !file_matches(chip, "name", "k10temp"))
        return;
    glob_t inputs = find(chip, "temp*_input");
    for (size_t i = 0; i < inputs.gl_pathc; i++) {
        const char *name = strrchr(inputs.gl_pathv[i], '/') + 1;
        char *critical = string_format("%.*s_crit", (int)strcspn(name, "_"), name);
        *list_add(&sensors->thermometers) =
            (struct thermometer){ string_copy(chip), string_copy(name), NAN,
                                  read_number(chip, critical) / 1e3 };
        free(critical);
    }
    globfree(&inputs);
}

/* The kernel gives 0 for a power that it does not know. */
static double read_watts(const char *directory, const char *name)
{
    double microwatts = read_number(directory, name);
    return microwatts > 0 ? microwatts / 1e6 : NAN;
}

static void add_package(struct sensors *sensors, const char *directory)
{
    if (!file_matches(directory, "name", "package-*"))
        return;
    struct power_zone *zone = list_add(&sensors->packages);
    *zone = (struct power_zone){ .directory = string_copy(directory),
                                 .name = file_line_after(directory, "name", ""),
                                 .limit_watts = NAN,
                                 .rated_watts = NAN,
                                 .highest_watts = NAN,
                                 .energy_uj = read_number(directory, "energy_uj") };
    if (!file_matches(directory, "constraint_0_name", "long_term"))
        return;
    zone->rated_watts = read_watts(directory, "constraint_0_max_power_uw");
    if (read_number(directory, "enabled") != 0)
        zone->limit_watts = read_watts(directory, "constraint_0_power_limit_uw");
}

struct sensors sensors_start(const char *root, cpu_list cpus, double now_s)
{
    struct sensors sensors = { .sampled_s = now_s };
    glob_t chips = find(root, "sys/class/hwmon/hwmon*");
    glob_t zones = find(root, "sys/class/powercap/intel-rapl:*");

    list_each (cpu, cpus)
        add_throttle_count(&sensors, root, *cpu);
    for (size_t i = 0; i < chips.gl_pathc; i++)
        add_thermometers(&sensors, chips.gl_pathv[i]);
    for (size_t i = 0; i < zones.gl_pathc; i++)
        add_package(&sensors, zones.gl_pathv[i]);
    globfree(&chips);
    globfree(&zones);
    return sensors;
}

void sensors_sample(struct sensors *sensors, double now_s)
{
    double interval_s = now_s - sensors->sampled_s;
    if (interval_s < shortest_interval_s)
        return;
    sensors->sampled_s = now_s;
    list_each (zone, sensors->packages) {
        double energy_uj = read_number(zone->directory, "energy_uj");
        /* An interval in which the counter wrapped or was reset is passed over. */
        if (energy_uj > zone->energy_uj)
            zone->highest_watts =
                fmax(zone->highest_watts, (energy_uj - zone->energy_uj) / 1e6 / interval_s);
        zone->energy_uj = energy_uj;
    }
    list_each (each, sensors->thermometers)
        each->highest_celsius =
            fmax(each->highest_celsius, read_number(each->directory, each->name) / 1e3);
}

void sensors_stop(struct sensors *sensors)
{
    list_each (count, sensors->throttle_counts)
        count->at_end = read_throttle_count(count->directory);
}

void sensors_free(struct sensors *sensors)
{
    list_each (count, sensors->throttle_counts)
        free(count->directory);
    list_each (thermometer, sensors->thermometers) {
        free(thermometer->directory);
        free(thermometer->name);
    }
    list_each (zone, sensors->packages) {
        free(zone->directory);
        free(zone->name);
    }
    free(sensors->throttle_counts.at);
    free(sensors->thermometers.at);
    free(sensors->packages.at);
}

struct heat sensors_heat(const struct sensors *sensors)
{
    struct heat heat = { sensors->throttle_counts.count ? 0 : NAN, NAN, NAN, NAN };
    list_each (count, sensors->throttle_counts) {
        heat.throttled_cpus += count->at_end > count->at_start;
        heat.events_since_boot = fmax(heat.events_since_boot, count->at_end);
    }
    list_each (each, sensors->thermometers)
        if (isnan(heat.celsius) || each->highest_celsius > heat.celsius) {
            heat.celsius = each->highest_celsius;
            heat.critical_celsius = each->critical_celsius;
        }
    return heat;
}

void sensors_judge(const struct sensors *sensors, finding_list *findings)
{
    static const char advice[] = "Check fans, airflow and the heat sinks.";
    struct heat heat = sensors_heat(sensors);

    if (heat.throttled_cpus > 0)
        findings_add(
            findings, FINDING_OVERHEATING,
            "The kernel counted thermal throttling on %.0f of %zu CPUs during the load. %s",
            heat.throttled_cpus, sensors->throttle_counts.count, advice);
    else if (heat.celsius >= heat.critical_celsius - least_margin_celsius)
        findings_add(findings, FINDING_OVERHEATING,
                     "A CPU reached %.0f C, and throttles itself at %.0f C. %s", heat.celsius,
                     heat.critical_celsius, advice);
    list_each (zone, sensors->packages)
        if (zone->limit_watts < lowest_rated_share * zone->rated_watts)
            findings_add(findings, FINDING_POWER_LIMIT,
                         "%s is limited to %.0f W of its rated %.0f W. Look for a power cap in "
                         "the BIOS, the BMC or the batch system.",
                         zone->name, zone->limit_watts, zone->rated_watts);
}
