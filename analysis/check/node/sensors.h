/* What sysfs shows of heat and power while a load runs. A figure that it does not show is NAN. */
#ifndef TACHO_CHECK_NODE_SENSORS_H
#define TACHO_CHECK_NODE_SENSORS_H

#include "model/finding.h"
#include "util/cpus.h"

struct throttle_count {
    char *directory;
    double at_start, at_end; /* the core's and its package's events since boot */
};

struct thermometer {
    char *directory, *name;
    double highest_celsius, critical_celsius;
};

struct power_zone {
    char *directory, *name;
    double limit_watts, rated_watts; /* both for the long term */
    double highest_watts;            /* between two samples */
    double energy_uj;                /* at the last sample */
};

struct sensors {
    LIST(struct throttle_count) throttle_counts; /* of the CPUs that have them */
    LIST(struct thermometer) thermometers;       /* of the CPUs */
    LIST(struct power_zone) packages;
    double sampled_s;
};

struct heat {
    double throttled_cpus;            /* whose counts rose */
    double events_since_boot;         /* of the CPU that has the most */
    double celsius, critical_celsius; /* of the hottest thermometer */
};

/* `root` is put before /sys, and is empty except in tests. */
struct sensors sensors_start(const char *root, cpu_list cpus, double now_s);
void sensors_sample(struct sensors *sensors, double now_s);
void sensors_stop(struct sensors *sensors);
void sensors_free(struct sensors *sensors);

struct heat sensors_heat(const struct sensors *sensors);

/* Warns of what would make the node slow. */
void sensors_judge(const struct sensors *sensors, finding_list *findings);

#endif
