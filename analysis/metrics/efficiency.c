#include "metrics/efficiency.h"

#include <math.h>
#include <string.h>

enum { INTEL_CORE_FAMILY = 6, ZEN_1_AND_2 = 0x17, FIRST_ZEN_2_MODEL = 0x30 };

static const double peak_tolerance = 0.1;

/* Double-precision FLOPs a cycle of one core. Xeons with one AVX-512 unit reach half of theirs. */
struct peak {
    const char *pmu; /* libpfm's name, or its start */
    double flops_per_cycle;
    uint8_t intel_models[6];
    uint8_t amd_family;
};

static const struct peak peaks[] = {
    { "snb", 8, { 0x2a, 0x2d }, 0 },
    { "ivb", 8, { 0x3a, 0x3e }, 0 },
    { "hsw", 16, { 0x3c, 0x3f, 0x45, 0x46 }, 0 },
    { "bdw", 16, { 0x3d, 0x47, 0x4f, 0x56 }, 0 },
    { "skl", 16, { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 }, 0 },
    { "skx", 32, { 0x55 }, 0 },
    { "clx", 32, { 0 }, 0 },
    { "icl", 16, { 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 }, 0 },
    { "icx", 32, { 0x6a, 0x6c }, 0 },
    { "spr", 32, { 0x8f }, 0 },
    { "emr", 32, { 0xcf }, 0 },
    { "gnr", 32, { 0xad, 0xae }, 0 },
    { "amd64_fam17h_zen1", 8, { 0 }, 0 },
    { "amd64_fam17h_zen2", 16, { 0 }, ZEN_1_AND_2 },
    { "amd64_fam19h", 16, { 0 }, 0x19 },
    { "amd64_fam1ah", 32, { 0 }, 0x1a },
};

static double peak_of(const struct process_report *process)
{
    const struct record_cpu *cpu = &process->cpu;
    bool is_intel = !strcmp(cpu->vendor, "GenuineIntel") && cpu->family == INTEL_CORE_FAMILY;
    bool is_amd = !strcmp(cpu->vendor, "AuthenticAMD");
    const char *pmu = process->pmu;

    if (!pmu[0] && is_amd && cpu->family == ZEN_1_AND_2 && cpu->model < FIRST_ZEN_2_MODEL)
        pmu = "amd64_fam17h_zen1";
    for (size_t i = 0; i < COUNT_OF(peaks); i++)
        if (!strncmp(pmu, peaks[i].pmu, strlen(peaks[i].pmu)))
            return peaks[i].flops_per_cycle;
    for (size_t i = 0; i < COUNT_OF(peaks); i++)
        if ((is_amd && cpu->family && cpu->family == peaks[i].amd_family) ||
            (is_intel && cpu->model &&
             memchr(peaks[i].intel_models, (int)cpu->model, sizeof peaks[i].intel_models)))
            return peaks[i].flops_per_cycle;
    return NAN;
}

struct place {
    int socket, core;
    uint32_t cpu;
};

static int by_core(const struct place *a, const struct place *b)
{
    return a->socket != b->socket ? ORDER(a->socket, b->socket) : ORDER(a->core, b->core);
}

static int by_place(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return by_core(a, b) ? by_core(a, b) : ORDER(a->cpu, b->cpu);
}

/* Two hardware threads of one core each count its cycles, but share its arithmetic units. */
static double busy_cpus_per_core(const struct report *report, const char *host)
{
    LIST(struct place) places = { 0 };
    double cpus = 0, cores = 0;
    list_each (thread, report->threads)
        if (thread->is_busy && thread->core >= 0 &&
            !strcmp(report->processes.at[thread->process].host, host))
            *list_add(&places) = (struct place){ thread->socket, thread->core, thread->cpu };
    list_sort(&places, by_place);
    list_each (place, places) {
        cpus += place == places.at || by_place(place - 1, place);
        cores += place == places.at || by_core(place - 1, place);
    }
    free(places.at);
    return cores > 0 ? cpus / cores : 1;
}

struct efficiency efficiency_of(const struct report *report)
{
    const struct process_report *process = report_busiest_process(report);
    struct efficiency result = { .nominal_ghz = process->nominal_ghz };
    const struct tally *tally = &result.row.tally;

    list_each (phase, report->phases)
        if (phase->kind == PHASE_COMPUTE) {
            result.compute_phases++;
            row_append(&result.row, &phase->row);
        }
    if (!result.compute_phases || report->total.tally.flops_source == FLOPS_GIVEN) {
        result.compute_phases = 0;
        result.row = report->total;
    }
    result.is_single = tally->single_lead_s > 0;
    result.flops_per_cycle =
        tally_flops_per_cycle(tally) * busy_cpus_per_core(report, process->host);
    result.peak_flops_per_cycle = peak_of(process) * (result.is_single ? 2 : 1);
    result.share_of_peak = result.flops_per_cycle / result.peak_flops_per_cycle;
    result.share_of_nominal_peak = result.share_of_peak * tally_ghz(tally) / result.nominal_ghz;
    result.exceeds_peak = result.share_of_peak > 1 + peak_tolerance;
    return result;
}
