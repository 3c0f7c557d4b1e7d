#include "metrics/checkup_build.h"

#include "metrics/abilities.h"
#include "metrics/health.h"

#include <math.h>
#include <string.h>

static struct checked_cpu *cpu_numbered(struct checkup *checkup, uint32_t number)
{
    list_each (cpu, checkup->cpus)
        if (cpu->number == number)
            return cpu;
    struct checked_cpu *cpu = list_add(&checkup->cpus);
    *cpu = (struct checked_cpu){ .number = number, .core = -1, .socket = -1 };
    cpu->policy = node_cpu_policy(number);
    return cpu;
}

static void add_trial(struct checkup *checkup, const struct trial *trial)
{
    struct checked_cpu *cpu = cpu_numbered(checkup, trial->cpu);
    struct trial_result *result = &cpu->results[trial->stage][trial->kernel];

    checkup->has_kernel[trial->kernel] = true;
    *result = (struct trial_result){ true, NAN, NAN, NAN, NAN, NAN, trial->flops, NAN };
    list_each (thread, checkup->profile->threads) {
        if (thread->tid != trial->tid)
            continue;
        result->cpu_s = thread->row.tally.cpu_s;
        result->on_cpu = fmin(result->cpu_s / thread->row.wall_s, 1);
        result->ghz = tally_ghz(&thread->row.tally);
        result->gflops = ratio(trial->flops, result->cpu_s) / 1e9;
        result->flops_per_cycle = ratio(result->gflops, result->ghz);
        result->counted_flops = tally_flops(&thread->row.tally);
        if (thread->core >= 0) {
            cpu->core = thread->core;
            cpu->socket = thread->socket;
        }
    }
}

static bool is_among(const char *code, const char *const *codes)
{
    while (*codes && strcmp(code, *codes) != 0)
        codes++;
    return *codes;
}

/* The profile's verdicts are about a program. Those on lost time say something about the node too,
 * but only that it is in use, so they stay as warnings. */
static void keep_findings_about_node(struct report *profile)
{
    static const char *const lost_time[] = { "run-queue-wait", "steal", "cgroup-throttled", NULL };
    static const char *const about_load[] = { "no-flops",           "no-clock",
                                              "short-region",       "symbol-never-called",
                                              "unrecorded-threads", NULL };
    finding_list all = profile->findings;

    profile->findings = (finding_list){ 0 };
    list_each (finding, all) {
        bool is_verdict = finding->level == FINDING_VERDICT;
        if (is_verdict ? is_among(finding->code, lost_time) : !is_among(finding->code, about_load))
            findings_add(&profile->findings, is_verdict ? FINDING_WARNING : finding->level,
                         finding->code, "%s", finding->message);
    }
    findings_free(&all);
}

static int by_number(const void *left, const void *right)
{
    const struct checked_cpu *a = left, *b = right;
    return ORDER(a->number, b->number);
}

void checkup_build(struct checkup *checkup, struct report *profile, const struct workload_log *log,
                   const struct probed_node *probed)
{
    *checkup = (struct checkup){ .profile = profile,
                                 .probed = *probed,
                                 .nominal_ghz = profile->efficiency.nominal_ghz };
    list_each (trial, log->trials)
        add_trial(checkup, trial);
    list_sort(&checkup->cpus, by_number);
    keep_findings_about_node(profile);
    abilities_list(checkup, &log->sleep_test);
    health_judge(checkup);
}
