#include "check/sag.h"

#include "findings/codes.h"
#include "findings/thresholds.h"
#include "util/numbers.h"
#include "util/strings.h"

#include <math.h>

enum { QUARTER = HELD_STEPS / 4 };

/* A busy sibling thread, which a VM may hide, can halve a rate. */
static const double lowest_later_rate = 0.88, lowest_later_rate_in_vm = 0.35;

/* Over the CPUs of the socket of `like`, or all if it is NULL. */
static struct held_step mean_step(const struct checkup *checkup, const struct checked_cpu *like,
                                  unsigned step)
{
    struct held_step sums = { 0 }, counts = { 0 };
    list_each (cpu, checkup->cpus) {
        const struct held_step *held = &cpu->held[step];
        if (like && cpu->socket != like->socket)
            continue;
        sums.ghz += held->ghz > 0 ? held->ghz : 0;
        counts.ghz += held->ghz > 0;
        sums.gflops += held->gflops > 0 ? held->gflops : 0;
        counts.gflops += held->gflops > 0;
    }
    return (struct held_step){ ratio(sums.ghz, counts.ghz), ratio(sums.gflops, counts.gflops) };
}

struct held_step sag_step(const struct checkup *checkup, unsigned step)
{
    return mean_step(checkup, NULL, step);
}

/* Medians, so that one disturbed step does not count. */
static struct held_step quarter_from(const struct checkup *checkup, const struct checked_cpu *like,
                                     unsigned first)
{
    double clocks[QUARTER], rates[QUARTER];
    for (unsigned i = 0; i < QUARTER; i++) {
        struct held_step mean = mean_step(checkup, like, first + i);
        clocks[i] = mean.ghz;
        rates[i] = mean.gflops;
    }
    return (struct held_step){ spread_of(clocks, QUARTER).median,
                               spread_of(rates, QUARTER).median };
}

static struct held_step lowest_later_quarter(const struct checkup *checkup,
                                             const struct checked_cpu *like)
{
    struct held_step lowest = { NAN, NAN };
    for (unsigned first = QUARTER; first + QUARTER <= HELD_STEPS; first++) {
        struct held_step later = quarter_from(checkup, like, first);
        lowest.ghz = fmin(lowest.ghz, later.ghz);
        lowest.gflops = fmin(lowest.gflops, later.gflops);
    }
    return lowest;
}

/* Efficiency cores are in the mean, and lower it by design. */
static enum clock_load held_load(const struct checkup *checkup)
{
    list_each (cpu, checkup->cpus)
        if (cpu->is_efficiency_core)
            return LOAD_EFFICIENCY_CORE;
    return clock_load_of_vectors(kernel_bits[checkup->held_kernel], &checkup->identity);
}

static bool judge_socket(struct checkup *checkup, const struct checked_cpu *like)
{
    struct held_step first = quarter_from(checkup, like, 0);
    struct held_step later = lowest_later_quarter(checkup, like);
    /* In a long hold, the clock may have fallen before the first quarter was under way. */
    double trial_ghz = like->results[STAGE_TOGETHER][checkup->held_kernel].ghz;
    bool fell_early = clock_is_low(later.ghz, checkup->nominal_ghz, held_load(checkup)) &&
                      !clock_is_low(trial_ghz, checkup->nominal_ghz, held_load(checkup));
    double lowest_rate =
        checkup->identity.features & CPU_VIRTUAL ? lowest_later_rate_in_vm : lowest_later_rate;
    bool has_clock_sag = fell_early || clock_has_sagged(later.ghz, first.ghz, &checkup->identity);
    bool has_rate_sag = later.gflops < lowest_rate * first.gflops;
    char *place =
        like->socket < 0 ? string_format("the CPUs") : string_format("socket %d", like->socket);

    if (has_clock_sag)
        findings_add(&checkup->profile->findings, FINDING_CLOCK_SAG,
                     "In %g s of load, the clock of %s fell from %.3f to %.3f GHz. Check fans, "
                     "airflow and the power limit.",
                     checkup->held_s, place, fell_early ? fmax(trial_ghz, first.ghz) : first.ghz,
                     later.ghz);
    else if (has_rate_sag)
        findings_add(&checkup->profile->findings, FINDING_RATE_SAG,
                     "In %g s of load, the rate of %s fell from %.1f to %.1f GFLOPS a CPU, which "
                     "the clock does not explain. Look for duty-cycle throttling in the kernel's "
                     "and the BMC's logs, or for other work on sibling threads.",
                     checkup->held_s, place, first.gflops, later.gflops);
    free(place);
    return has_clock_sag || has_rate_sag;
}

static void name_unmeasured_steps(struct checkup *checkup)
{
    unsigned unmeasured = 0;
    for (unsigned step = 0; step < HELD_STEPS; step++)
        unmeasured += !!isnan(sag_step(checkup, step).ghz);
    if (unmeasured)
        findings_add(&checkup->profile->findings, FINDING_NOT_JUDGED,
                     "%u of the %d steps of the held load have no clock reading, so a sag may be "
                     "missed. Check again when the node is idle.",
                     unmeasured, HELD_STEPS);
}

/* Each socket has its own cooler and power limit, so it is judged by itself. */
void sag_judge(struct checkup *checkup)
{
    name_unmeasured_steps(checkup);
    list_each (cpu, checkup->cpus) {
        const struct checked_cpu *first = checkup->cpus.at;
        while (first->socket != cpu->socket)
            first++;
        if (first == cpu && judge_socket(checkup, cpu))
            list_each (other, checkup->cpus)
                other->is_slow |= other->socket == cpu->socket;
    }
}
