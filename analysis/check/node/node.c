#include "check/node/node.h"

#include "util/strings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void read_word(const char *path, char word[NODE_WORD_BYTES])
{
    FILE *file = fopen(path, "re");
    if (!file || fscanf(file, "%31[!-~]", word) != 1)
        word[0] = '\0';
    if (file)
        fclose(file);
}

static void read_cpufreq(unsigned cpu, const char *name, char word[NODE_WORD_BYTES])
{
    char *path = string_format("/sys/devices/system/cpu/cpu%u/cpufreq/%s", cpu, name);
    read_word(path, word);
    free(path);
}

static double read_cpufreq_ghz(unsigned cpu, const char *name)
{
    char word[NODE_WORD_BYTES];
    read_cpufreq(cpu, name, word);
    double kilohertz = strtod(word, NULL);
    return kilohertz > 0 ? kilohertz / 1e6 : NAN;
}

struct cpu_policy node_cpu_policy(unsigned cpu)
{
    struct cpu_policy policy = { .top_ghz = read_cpufreq_ghz(cpu, "cpuinfo_max_freq"),
                                 .limit_ghz = read_cpufreq_ghz(cpu, "scaling_max_freq") };
    read_cpufreq(cpu, "scaling_governor", policy.governor);
    read_cpufreq(cpu, "scaling_driver", policy.driver);
    return policy;
}

struct node node_describe(void)
{
    struct node node = {
        .is_container = !access("/.dockerenv", F_OK) || !access("/run/.containerenv", F_OK) ||
                        !access("/.singularity.d", F_OK) || getenv("container") ||
                        getenv("KUBERNETES_SERVICE_HOST"),
    };
    read_word("/proc/sys/kernel/perf_event_paranoid", node.paranoid_level);
    return node;
}
