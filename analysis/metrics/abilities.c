#include "metrics/abilities.h"

#include "metrics/notes.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

#define VERSION(major, minor, revision) ((major)*10000 + (minor)*100 + (revision))

#define GIVE_THE_COUNT "give the count with 'tacho report --total-flops N'"

static const double flops_tolerance = 0.02;

/* Takes over the detail. */
static void add(struct checkup *checkup, const char *name, bool is_available, char *detail)
{
    *list_add(&checkup->abilities) =
        (struct ability){ name, is_available, string_printable(detail, "") };
    free(detail);
}

static void list_counters(struct checkup *checkup)
{
    const struct probed_node *probed = &checkup->probed;
    add(checkup, "counters", !probed->pmu_error,
        probed->pmu_error ? explain_no_pmu(probed->pmu_error, probed->node.paranoid_level)
                          : string_format("the kernel grants them, at perf_event_paranoid %s",
                                          probed->node.paranoid_level));
}

/* All of these faults are in the path that reads counters with rdpmc. */
static const char *fault_of_papi(int version)
{
    if (version < VERSION(5, 6, 0) || version >= VERSION(7, 1, 0))
        return NULL;
    if (version < VERSION(5, 7, 0))
        return "can divide by zero or return negative counts";
    return version < VERSION(7, 0, 1) ? "cuts large counts short"
                                      : "misreads the counters of another thread";
}

static void list_papi(struct checkup *checkup)
{
    const struct papi_facts *papi = &checkup->probed.papi;
    const char *fault = fault_of_papi(VERSION(papi->major, papi->minor, papi->revision));

    if (checkup->probed.papi_failure) {
        char *cause = explain_no_papi(checkup->probed.papi_failure);
        /* With a PMU, the library has met the same failure and said so. */
        if (checkup->probed.pmu_error)
            findings_add(&checkup->profile->findings, FINDING_NOTE, "no-papi",
                         "--events cannot count anything: %s.", cause);
        add(checkup, "papi", false, cause);
        return;
    }
    add(checkup, "papi", true,
        string_format("PAPI %d.%d.%d, whose libpfm knows this CPU as %s", papi->major, papi->minor,
                      papi->revision, papi->pmu));
    if (fault)
        findings_add(&checkup->profile->findings, FINDING_NOTE, "papi-version",
                     "PAPI %d.%d.%d %s when it reads with rdpmc. tacho keeps it off that "
                     "path; for other PAPI tools, install 7.1 or later.",
                     papi->major, papi->minor, papi->revision, fault);
}

static void list_clock(struct checkup *checkup)
{
    static const char *const ways[CLOCK_SOURCES + 1] = {
        "ref-cycles: cycles over reference cycles",
        "cycles: cycles over CPU time",
        "probe: a timed instruction chain, which can miss duty-cycle throttling",
        "neither a counter nor the probe gave a reading; see the findings",
    };
    const struct tally *total = &checkup->profile->total.tally;
    enum clock_source source = tally_clock_source(total);

    add(checkup, "clock", source != CLOCK_SOURCES, string_format("%s", ways[source]));
    add(checkup, "unhalted", source == CLOCK_BY_REF_CYCLES,
        string_format("%s", source == CLOCK_BY_REF_CYCLES ? "from reference cycles"
                            : source == CLOCK_BY_CYCLES
                                ? "this CPU counts no reference cycles; read CPU time instead"
                                : "needs counters and PAPI"));
}

static double hooked_calls(const struct checkup *checkup)
{
    list_each (region, checkup->profile->regions)
        if (!strcmp(region->name, WORKLOAD_HOOKED_FUNCTION))
            return region->calls;
    return 0;
}

static void list_flop_counters(struct checkup *checkup)
{
    /* Both other sources patch code, as hooks do. */
    const char *remedy =
        hooked_calls(checkup) > 0 ? "use --flops blas or --flops code" : GIVE_THE_COUNT;
    double done = 0, counted = 0;
    list_each (cpu, checkup->cpus)
        for (enum kernel kernel = 0; kernel < KERNELS; kernel++) {
            const struct trial_result *result = &cpu->results[STAGE_TOGETHER][kernel];
            if (result->was_run && !isnan(result->counted_flops)) {
                done += result->flops;
                counted += result->counted_flops;
            }
        }
    if (done <= 0) {
        bool can_count = !checkup->probed.pmu_error && !checkup->probed.papi_failure;
        add(checkup, "flop-counters", false,
            string_format("%s; %s",
                          can_count ? "no FLOP event gave a count" : "needs counters and PAPI",
                          remedy));
        return;
    }
    bool agree = fabs(counted / done - 1) <= flops_tolerance;
    add(checkup, "flop-counters", agree,
        string_format("they counted %.1f%% of the load's known FLOPs%s%s", 100 * counted / done,
                      agree ? "" : "; ", agree ? "" : remedy));
    if (!agree)
        findings_add(&checkup->profile->findings, FINDING_WARNING, "flops-mismatch",
                     "The FLOP counters read %.4g for a load that did %.4g; %s.", counted, done,
                     remedy);
}

static void list_hooks(struct checkup *checkup, const struct sleep_test *test)
{
    double calls = hooked_calls(checkup);
    bool saw_all = calls >= test->sleeps;
    add(checkup, "hooks", saw_all,
        string_format("a hook saw %.0f of %u calls to " WORKLOAD_HOOKED_FUNCTION "%s", calls,
                      test->sleeps, saw_all ? "" : "; --symbols and --flops blas need hooks"));
}

static void list_sampling(struct checkup *checkup, const struct sleep_test *test)
{
    double samples = 0;
    list_each (thread, checkup->profile->threads)
        samples += thread->tid == test->tid ? thread->row.tally.samples : 0;

    if (checkup->profile->total.tally.samples <= 0)
        add(checkup, "sampling", false,
            string_format("no CPU-time timer fired; raise ulimit -i, or allow timer_create"));
    else
        add(checkup, "sampling", !test->interrupted,
            string_format("%.0f samples interrupted %u of %u sleeps%s", samples, test->interrupted,
                          test->sleeps,
                          test->interrupted ? "; use --interval 0"
                          : samples > 0     ? ""
                                            : "; too few to tell"));
    if (test->interrupted)
        findings_add(&checkup->profile->findings, FINDING_WARNING, "timers-interrupt",
                     "Sampling ended %u of %u sleeps early with EINTR, as on kernels without "
                     "CONFIG_POSIX_CPU_TIMERS_TASK_WORK. Profile a program that does not "
                     "retry them with --interval 0.",
                     test->interrupted, test->sleeps);
}

void abilities_list(struct checkup *checkup, const struct sleep_test *sleep_test)
{
    list_counters(checkup);
    list_papi(checkup);
    list_clock(checkup);
    list_flop_counters(checkup);
    list_hooks(checkup, sleep_test);
    list_sampling(checkup, sleep_test);
}
