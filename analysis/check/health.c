#include "check/health.h"

#include "check/sag.h"
#include "findings/codes.h"
#include "findings/thresholds.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED = 5, AVX2_PEAK = 16 };

static const double least_cpu_s = 0.01; /* in a trial, for it to be judged */
/* Of its peers' GFLOPS, and of the peak with AVX2. These limits are low because a busy sibling
 * thread, which a VM may hide, can halve a rate. */
static const double slow_rate_share = 0.35, lowest_peak_share = 0.3;
static const double peer_top_clock_tolerance = 0.1;

static bool can_be_judged(const struct trial_result *result)
{
    return result->was_run && result->cpu_s >= least_cpu_s && !isnan(result->ghz);
}

/* CPUs are peers if they are of one kind, and their top clocks are alike or unknown. This keeps a
 * hybrid CPU's efficiency cores from being judged against its performance cores. */
static bool are_peers(const struct checked_cpu *a, const struct checked_cpu *b)
{
    return a->is_efficiency_core == b->is_efficiency_core &&
           !(fabs(a->policy.top_ghz / b->policy.top_ghz - 1) > peer_top_clock_tolerance);
}

static double upper_median(double *values, size_t count)
{
    sort_numbers(values, count);
    return count ? values[count / 2] : NAN;
}

/* Returns the median result among the peers of `like`, or among all CPUs if it is NULL. */
static struct trial_result typical_among(const struct checkup *checkup,
                                         const struct checked_cpu *like, enum stage stage,
                                         enum kernel kernel)
{
    double *clocks = allocate(checkup->cpus.count, sizeof *clocks);
    double *rates = allocate(checkup->cpus.count, sizeof *rates);
    size_t count = 0;
    list_each (cpu, checkup->cpus) {
        const struct trial_result *result = &cpu->results[stage][kernel];
        if (!can_be_judged(result) || (like && !are_peers(cpu, like)))
            continue;
        clocks[count] = result->ghz;
        rates[count++] = result->gflops;
    }
    struct trial_result typical = { .was_run = count > 0,
                                    .ghz = upper_median(clocks, count),
                                    .gflops = upper_median(rates, count) };
    free(clocks);
    free(rates);
    return typical;
}

struct trial_result health_typical(const struct checkup *checkup, enum stage stage,
                                   enum kernel kernel)
{
    return typical_among(checkup, NULL, stage, kernel);
}

/* A hybrid CPU's nominal clock is that of its performance cores, so they speak for it. */
static const struct checked_cpu *first_performance_core(const struct checkup *checkup)
{
    list_each (cpu, checkup->cpus)
        if (!cpu->is_efficiency_core)
            return cpu;
    return checkup->cpus.at;
}

static void judge_clock(struct checkup *checkup)
{
    const struct checked_cpu *like = first_performance_core(checkup);
    /* Only x86 has a nominal clock that can be measured. */
    bool has_nominal = !isnan(checkup->nominal_ghz);
    double expected = has_nominal ? checkup->nominal_ghz : like->policy.top_ghz;

    if (isnan(expected))
        findings_add(&checkup->profile->findings, FINDING_NO_NOMINAL,
                     "This CPU states no nominal clock, so the cores were judged only "
                     "against each other. Compare their clock with another node's.");
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++) {
        double together = typical_among(checkup, like, STAGE_TOGETHER, kernel).ghz;
        double alone = typical_among(checkup, like, STAGE_ALONE, kernel).ghz;
        enum clock_load load = like->is_efficiency_core
                                   ? LOAD_EFFICIENCY_CORE
                                   : clock_load_of_vectors(kernel_bits[kernel], &checkup->identity);
        if (!clock_is_low(together, expected, load))
            continue;
        findings_add(
            &checkup->profile->findings, FINDING_LOW_CLOCK,
            "The cores are throttled: under %s load they ran at %.3f GHz, %.0f%% of the %s %.2f "
            "GHz. %s",
            kernel_names[kernel], together, 100 * together / expected,
            has_nominal ? "nominal" : "top", expected,
            isnan(alone) || clock_is_low(alone, expected, load)
                ? low_clock_advice
                : "A core on its own is not, so look for a power cap or poor cooling.");
        return;
    }
}

/* Marks the CPUs that stood still. */
static void judge_duty(struct checkup *checkup)
{
    const struct checked_cpu *worst = NULL;
    size_t throttled = 0;
    list_each (cpu, checkup->cpus) {
        if (!duty_is_low(cpu->duty))
            continue;
        cpu->is_slow = true;
        throttled++;
        worst = !worst || cpu->duty < worst->duty ? cpu : worst;
    }
    if (!worst)
        return;
    double ghz = worst->duty_ghz;
    findings_add(&checkup->profile->findings, FINDING_DUTY_CYCLE,
                 "%zu of %zu CPUs are throttled. The worst, CPU %u, stood still for %.0f%% of the "
                 "time that a load ran on it, which cuts %.3f GHz to an effective %.3f GHz. %s",
                 throttled, checkup->cpus.count, worst->number, 100 * (1 - worst->duty), ghz,
                 ghz * worst->duty, low_duty_advice(&checkup->identity));
}

/* Stops that neither the clock nor the duty shows still lower the FLOPs per cycle. */
static void judge_rate(struct checkup *checkup)
{
    double peak = checkup->profile->efficiency.peak_flops_per_cycle, best = NAN;
    for (enum stage stage = 0; stage < STAGES; stage++) {
        struct trial_result typical = health_typical(checkup, stage, KERNEL_AVX2);
        best = fmax(best, typical.gflops / typical.ghz);
    }
    if (!isnan(peak) && best < lowest_peak_share * fmin(peak, AVX2_PEAK))
        findings_add(&checkup->profile->findings, FINDING_LOW_RATE,
                     "The cores did %.1f FLOPs a cycle under avx2 load, where this CPU can "
                     "do %.0f. Look for "
                     "duty-cycle throttling in the kernel's and the BMC's logs, or for an "
                     "overbooked hypervisor.",
                     best, fmin(peak, AVX2_PEAK));
}

struct peer_shares {
    double clock_share, rate_share; /* of its peers'; NAN if it could not be judged */
};

/* A CPU is judged by its best kernel, so that one disturbed trial does not mark it as slow. */
static struct peer_shares compare_with_peers(const struct checkup *checkup,
                                             const struct checked_cpu *cpu)
{
    struct peer_shares best = { NAN, NAN };
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++) {
        const struct trial_result *result = &cpu->results[STAGE_TOGETHER][kernel];
        if (!can_be_judged(result))
            continue;
        struct trial_result peers = typical_among(checkup, cpu, STAGE_TOGETHER, kernel);
        best.clock_share = fmax(best.clock_share, result->ghz / peers.ghz);
        best.rate_share = fmax(best.rate_share, result->gflops / peers.gflops);
    }
    return best;
}

static void report_slow_cpu(struct checkup *checkup, const struct checked_cpu *cpu,
                            struct peer_shares shares)
{
    if (clock_is_behind(shares.clock_share, 1, &checkup->identity))
        findings_add(&checkup->profile->findings, FINDING_SLOW_THREAD,
                     "CPU %u reached at most %.0f%% of its peers' clock, under every kernel. "
                     "Check its cpufreq limits and its socket's cooling; keep jobs off it "
                     "meanwhile.",
                     cpu->number, 100 * shares.clock_share);
    else
        findings_add(&checkup->profile->findings, FINDING_SLOW_THREAD,
                     "CPU %u reached at most %.0f%% of its peers' GFLOPS at a like clock, "
                     "under every kernel. Look for duty-cycle throttling in the kernel's "
                     "log, or for a storm of interrupts in /proc/interrupts.",
                     cpu->number, 100 * shares.rate_share);
}

static void judge_cpus(struct checkup *checkup)
{
    size_t slow = 0, unjudged = 0;
    list_each (cpu, checkup->cpus) {
        struct peer_shares shares = compare_with_peers(checkup, cpu);
        unjudged += !!isnan(shares.clock_share);
        bool has_slow_rate = shares.rate_share < slow_rate_share && !duty_is_low(cpu->duty);
        if (!clock_is_behind(shares.clock_share, 1, &checkup->identity) && !has_slow_rate)
            continue;
        cpu->is_slow = true;
        if (slow++ < MAX_NAMED)
            report_slow_cpu(checkup, cpu, shares);
    }
    if (slow > MAX_NAMED)
        findings_add(&checkup->profile->findings, FINDING_SLOW_THREAD,
                     "%zu more CPUs ran behind their peers; the table marks them.",
                     slow - MAX_NAMED);
    if (unjudged)
        findings_add(&checkup->profile->findings, FINDING_NOT_JUDGED,
                     "%zu of %zu CPUs gave the load too little time for a clock reading. "
                     "Check again when the node is idle, or with a higher CPU quota.",
                     unjudged, checkup->cpus.count);
}

/* With intel_pstate and amd-pstate-epp, 'powersave' is the default and does raise the clock. */
static bool holds_clock_down(const struct cpu_policy *policy)
{
    bool scales_itself =
        !strcmp(policy->driver, "intel_pstate") || !strcmp(policy->driver, "amd-pstate-epp");
    return !strcmp(policy->governor, "powersave") && !scales_itself;
}

static void judge_policies(struct checkup *checkup)
{
    const struct checked_cpu *held = NULL, *capped = NULL;
    list_each (cpu, checkup->cpus) {
        /* The top clock includes turbo, so a limit at nominal is no cap. */
        double expected = fmin(cpu->policy.top_ghz, checkup->nominal_ghz);
        if (!held && holds_clock_down(&cpu->policy))
            held = cpu;
        if (!capped && clock_is_low(cpu->policy.limit_ghz, expected, LOAD_NARROW))
            capped = cpu;
    }
    if (held)
        findings_add(&checkup->profile->findings, FINDING_GOVERNOR,
                     "The powersave governor holds CPU %u at its lowest clock. Run 'cpupower "
                     "frequency-set -g performance'.",
                     held->number);
    if (capped)
        findings_add(&checkup->profile->findings, FINDING_GOVERNOR,
                     "cpufreq caps CPU %u at %.2f of its %.2f GHz. Raise scaling_max_freq, "
                     "or the job's --cpu-freq.",
                     capped->number, capped->policy.limit_ghz, capped->policy.top_ghz);
}

void health_judge(struct checkup *checkup)
{
    judge_clock(checkup);
    judge_duty(checkup);
    judge_rate(checkup);
    judge_cpus(checkup);
    if (checkup->held_s > 0)
        sag_judge(checkup);
    judge_policies(checkup);
}

enum health health_of(const struct checkup *checkup)
{
    if (!checkup_is_healthy(checkup))
        return HEALTH_SLOW;
    double ghz = health_typical(checkup, STAGE_TOGETHER, KERNEL_SCALAR).ghz;
    return isnan(ghz) ? HEALTH_UNJUDGED : HEALTH_GOOD;
}
