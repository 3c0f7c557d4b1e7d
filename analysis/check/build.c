#include "check/build.h"

#include "check/abilities.h"
#include "check/health.h"
#include "check/proof.h"
#include "findings/codes.h"
#include "util/clock.h"
#include "util/strings.h"

#include <math.h>

static struct checked_cpu *cpu_numbered(struct checkup *checkup, uint32_t number)
{
    list_each (cpu, checkup->cpus)
        if (cpu->number == number)
            return cpu;
    struct checked_cpu *cpu = list_add(&checkup->cpus);
    *cpu = (struct checked_cpu){ .number = number, .core = -1, .socket = -1, .duty = NAN };
    cpu->policy = node_cpu_policy(number);
    return cpu;
}

/* A CPU keeps the lowest duty of its trials. */
static void add_duty(struct checkup *checkup, struct checked_cpu *cpu, double duty, double ghz,
                     enum duty_source source)
{
    if (isnan(duty) || duty > cpu->duty)
        return;
    cpu->duty = duty;
    cpu->duty_ghz = ghz;
    if (source > checkup->duty_source)
        checkup->duty_source = source;
}

static void add_load(struct checkup *checkup, const struct trial *trial,
                     const struct thread_report *thread)
{
    struct checked_cpu *cpu = cpu_numbered(checkup, trial->cpu);
    const struct tally *work = &thread->row.tally;
    double gflops = ratio(trial->flops, work->cpu_s) / 1e9;

    checkup->has_kernel[trial->kernel] = true;
    cpu->results[trial->stage][trial->kernel] = (struct trial_result){
        .was_run = true,
        .ghz = tally_ghz(work),
        .effective_ghz = tally_effective_ghz(work),
        .gflops = gflops,
        .flops_per_cycle = ratio(gflops, tally_delivered_ghz(work)),
        .cpu_s = work->cpu_s,
        .on_cpu = work->cpu_s > thread->row.wall_s ? 1 : ratio(work->cpu_s, thread->row.wall_s),
        .flops = trial->flops,
        .counted_flops = tally_flops(work),
    };
    cpu->is_efficiency_core |= work->efficiency_core_s > 0;
    if (trial->stage == STAGE_TOGETHER)
        add_duty(checkup, cpu, tally_duty(work), tally_ghz(work), DUTY_BY_COUNTERS);
    if (thread->core >= 0) {
        cpu->core = thread->core;
        cpu->socket = thread->socket;
    }
}

/* Counted cycles show the stops better. */
static void add_chain(struct checkup *checkup, const struct trial *trial, const struct tally *work)
{
    if (tally_clock_source(work) == CLOCK_BY_PROBE)
        add_duty(checkup, cpu_numbered(checkup, trial->cpu), trial->duty, tally_ghz(work),
                 DUTY_BY_CHAIN);
}

static void add_held_step(struct checkup *checkup, const struct trial *trial,
                          const struct tally *work)
{
    checkup->held_kernel = trial->kernel;
    cpu_numbered(checkup, trial->cpu)->held[trial->step] =
        (struct held_step){ tally_delivered_ghz(work), ratio(trial->flops, work->cpu_s) / 1e9 };
}

static void add_trial(struct checkup *checkup, const struct trial *trial)
{
    static const struct thread_report unrecorded = { .row.tally.cpu_s = NAN, .core = -1 };
    const struct thread_report *thread = &unrecorded;
    list_each (each, checkup->profile->threads)
        thread = each->tid == trial->tid ? each : thread;

    if (trial->purpose == PURPOSE_LOAD)
        add_load(checkup, trial, thread);
    else if (trial->purpose == PURPOSE_CHAIN)
        add_chain(checkup, trial, &thread->row.tally);
    else if (trial->purpose == PURPOSE_HOLD)
        add_held_step(checkup, trial, &thread->row.tally);
    else
        proof_add(checkup, trial, &thread->row.tally);
}

/* The verdicts that are kept say only that the node is in use, so they become warnings. */
static void keep_findings_about_node(struct report *profile)
{
    finding_list all = profile->findings;

    profile->findings = (finding_list){ 0 };
    list_each (finding, all) {
        bool is_verdict = finding->level == LEVEL_VERDICT;
        if (finding_is_kept_by_check(finding))
            findings_insert(&profile->findings,
                            (struct finding){ finding->code,
                                              is_verdict ? LEVEL_WARNING : finding->level,
                                              .message = string_copy(finding->message) });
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
    *checkup =
        (struct checkup){ .profile = profile,
                          .probed = *probed,
                          .sensors = log->sensors,
                          .held_s = log->held_s,
                          .identity = report_busiest_process(profile)->cpu,
                          .nominal_ghz = profile->efficiency.nominal_ghz,
                          .capacity = { .roofs = roofs_unmeasured(), .whole.gb_per_s = NAN } };
    list_each (trial, log->trials)
        add_trial(checkup, trial);
    list_sort(&checkup->cpus, by_number);
    keep_findings_about_node(profile);
    abilities_list(checkup, &log->sleep_test);
    health_judge(checkup);
    sensors_judge(&checkup->sensors, &profile->findings);
}

static bool is_typical(const struct checked_cpu *cpu)
{
    return !cpu->is_efficiency_core && !cpu->is_slow;
}

/* The first CPU gives the roofs, so the untypical ones go last. */
void checkup_add_capacity(struct checkup *checkup)
{
    cpu_list cpus = { 0 };
    list_each (cpu, checkup->cpus)
        if (is_typical(cpu))
            *list_add(&cpus) = cpu->number;
    list_each (cpu, checkup->cpus)
        if (!is_typical(cpu))
            *list_add(&cpus) = cpu->number;
    checkup->capacity = capacity_measure("", cpus, &checkup->profile->findings);
    checkup->unix_s = clock_seconds(CLOCK_REALTIME);
    free(cpus.at);
}
