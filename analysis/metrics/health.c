#include "metrics/health.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED = 5, AVX2_PEAK = 16 };

/* Shares of nominal. Many Xeons lower their clock for wide vectors by design. */
static const double lowest_share[KERNELS] = {
    [KERNEL_SCALAR] = 0.75, [KERNEL_NEON] = 0.75, [KERNEL_AVX2] = 0.65, [KERNEL_AVX512] = 0.5
};
static const double least_cpu_s = 0.01;
static const double behind_clock_share = 0.85;
/* A busy sibling thread, which a VM may not even show, can halve a rate. */
static const double behind_rate_share = 0.35, lowest_peak_share = 0.3;
static const double like_design_share = 0.1, capped_share = 0.75;

static bool can_be_judged(const struct trial_result *result)
{
    return result->was_run && result->cpu_s >= least_cpu_s && !isnan(result->ghz);
}

/* Efficiency cores are not slow performance cores. */
static bool are_peers(const struct checked_cpu *a, const struct checked_cpu *b)
{
    return !(fabs(a->policy.top_ghz / b->policy.top_ghz - 1) > like_design_share);
}

static double upper_median(double *values, size_t count)
{
    sort_numbers(values, count);
    return count ? values[count / 2] : NAN;
}

/* Among the peers of a CPU, or among all with NULL. */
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

static void judge_clock(struct checkup *checkup)
{
    /* Only x86 has a nominal clock that can be measured. */
    bool has_nominal = !isnan(checkup->nominal_ghz);
    double expected = has_nominal ? checkup->nominal_ghz : checkup->cpus.at->policy.top_ghz;

    if (isnan(expected))
        findings_add(&checkup->profile->findings, FINDING_NOTE, "no-nominal",
                     "This CPU states no nominal clock, so the cores were judged only "
                     "against each other. Compare their clock with another node's.");
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++) {
        double together = health_typical(checkup, STAGE_TOGETHER, kernel).ghz;
        double alone = health_typical(checkup, STAGE_ALONE, kernel).ghz;
        if (!(together < lowest_share[kernel] * expected))
            continue;
        findings_add(
            &checkup->profile->findings, FINDING_VERDICT, "low-clock",
            "The cores are throttled: under %s load they ran at %.3f GHz, %.0f%% of the %s %.2f "
            "GHz. %s",
            kernel_names[kernel], together, 100 * together / expected,
            has_nominal ? "nominal" : "top", expected,
            alone >= lowest_share[kernel] * expected
                ? "A core on its own is not, so look for a power cap or poor cooling."
                : "Look in the BMC's log for a power cap, a failed power supply or overheating, "
                  "then at the BIOS power profile and the cpufreq governor.");
        return;
    }
}

/* Duty-cycle throttling stops a core for moments that the probe can miss, but a kernel cannot. */
static void judge_rate(struct checkup *checkup)
{
    double peak = checkup->profile->efficiency.peak_flops_per_cycle, best = NAN;
    for (enum stage stage = 0; stage < STAGES; stage++) {
        struct trial_result typical = health_typical(checkup, stage, KERNEL_AVX2);
        best = fmax(best, typical.gflops / typical.ghz);
    }
    if (!isnan(peak) && best < lowest_peak_share * fmin(peak, AVX2_PEAK))
        findings_add(&checkup->profile->findings, FINDING_VERDICT, "low-rate",
                     "The cores did %.1f FLOPs a cycle under avx2 load, where this CPU can "
                     "do %.0f. Look for "
                     "duty-cycle throttling in the kernel's and the BMC's logs, or for an "
                     "overbooked hypervisor.",
                     best, fmin(peak, AVX2_PEAK));
}

struct standing {
    double clock_share, rate_share; /* of its peers'; NAN if it could not be judged */
};

/* By its best kernel, so that one disturbed trial condemns no core. */
static struct standing standing_of(const struct checkup *checkup, const struct checked_cpu *cpu)
{
    struct standing best = { NAN, NAN };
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

static void name_slow_cpu(struct checkup *checkup, const struct checked_cpu *cpu,
                          struct standing standing)
{
    if (standing.clock_share < behind_clock_share)
        findings_add(&checkup->profile->findings, FINDING_VERDICT, "slow-thread",
                     "CPU %u reached at most %.0f%% of its peers' clock, under every kernel. "
                     "Check its cpufreq limits and its socket's cooling; keep jobs off it "
                     "meanwhile.",
                     cpu->number, 100 * standing.clock_share);
    else
        findings_add(&checkup->profile->findings, FINDING_VERDICT, "slow-thread",
                     "CPU %u reached at most %.0f%% of its peers' GFLOPS at a like clock, "
                     "under every kernel. Look for duty-cycle throttling in the kernel's "
                     "log, or for a storm of interrupts in /proc/interrupts.",
                     cpu->number, 100 * standing.rate_share);
}

static void judge_cpus(struct checkup *checkup)
{
    size_t slow = 0, unjudged = 0;
    list_each (cpu, checkup->cpus) {
        struct standing standing = standing_of(checkup, cpu);
        unjudged += !!isnan(standing.clock_share);
        cpu->is_slow =
            standing.clock_share < behind_clock_share || standing.rate_share < behind_rate_share;
        if (cpu->is_slow && slow++ < MAX_NAMED)
            name_slow_cpu(checkup, cpu, standing);
    }
    if (slow > MAX_NAMED)
        findings_add(&checkup->profile->findings, FINDING_VERDICT, "slow-thread",
                     "%zu more CPUs ran behind their peers; the table marks them.",
                     slow - MAX_NAMED);
    if (unjudged)
        findings_add(&checkup->profile->findings, FINDING_WARNING, "not-judged",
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
        if (!capped && cpu->policy.limit_ghz < capped_share * expected)
            capped = cpu;
    }
    if (held)
        findings_add(&checkup->profile->findings, FINDING_WARNING, "governor",
                     "The powersave governor holds CPU %u at its lowest clock. Run 'cpupower "
                     "frequency-set -g performance'.",
                     held->number);
    if (capped)
        findings_add(&checkup->profile->findings, FINDING_WARNING, "governor",
                     "cpufreq caps CPU %u at %.2f of its %.2f GHz. Raise scaling_max_freq, "
                     "or the job's --cpu-freq.",
                     capped->number, capped->policy.limit_ghz, capped->policy.top_ghz);
}

void health_judge(struct checkup *checkup)
{
    judge_clock(checkup);
    judge_rate(checkup);
    judge_cpus(checkup);
    judge_policies(checkup);
}
