#include "check/health.h"
#include "check/proof.h"
#include "check/renderers.h"
#include "check/sag.h"
#include "render/terminal/grid.h"
#include "render/terminal/text.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { DETAIL_COLUMNS = 78 };

static const char *const kernel_titles[KERNELS] = { "SCALAR GHz", "NEON GHz", "AVX2 GHz",
                                                    "AVX-512 GHz" };

static void print_node(const struct checkup *checkup, FILE *out)
{
    const struct process_report *process = report_busiest_process(checkup->profile);
    const struct cpu_policy *policy = &checkup->cpus.at->policy;
    char *brand = string_trimmed(process->cpu_model);
    char *text =
        string_format("%s: %s%s%zu CPU%s allowed", process->host, brand, *brand ? ", " : "",
                      checkup->cpus.count, checkup->cpus.count == 1 ? "" : "s");
    if (!isnan(checkup->nominal_ghz))
        string_append(&text, ", nominal %.3f GHz", checkup->nominal_ghz);
    if (process->cpu.features & CPU_VIRTUAL)
        string_append(&text, ", in a VM");
    if (checkup->probed.node.is_container)
        string_append(&text, ", in a container");
    if (policy->governor[0])
        string_append(&text, ", governor %s (%s)", policy->governor, policy->driver);
    else
        string_append(&text, ", no cpufreq governor");
    terminal_paragraph(out, false, TONE_PLAIN, "%s", text);
    free(brand);
    free(text);
}

static void print_answer(const struct checkup *checkup, const struct render_options *options,
                         FILE *out)
{
    double ghz = health_typical(checkup, STAGE_TOGETHER, KERNEL_SCALAR).ghz;
    enum health health = health_of(checkup);
    if (health == HEALTH_SLOW)
        print_findings_of_level(checkup->profile->findings, LEVEL_VERDICT, options, out);
    else if (health == HEALTH_UNJUDGED)
        terminal_paragraph(out, options->colour, TONE_WARNING, "Not judged: the clock is n/a.");
    else
        terminal_paragraph(out, options->colour, TONE_STRONG,
                           "Healthy: %.3f GHz under scalar load on all allowed CPUs%s.", ghz,
                           checkup->cpus.count > 1 ? ", and none is behind its peers" : "");
}

/* A long detail gets a line for each clause: the cause, then the remedy. A long clause is wrapped.
 */
static size_t first_line_length(const char *detail)
{
    size_t length = strlen(detail) <= DETAIL_COLUMNS ? strlen(detail) : strcspn(detail, ";");
    const char *space = length > DETAIL_COLUMNS ? memrchr(detail, ' ', DETAIL_COLUMNS + 1) : NULL;
    return space ? (size_t)(space - detail) : length;
}

static void print_abilities(const struct checkup *checkup, FILE *out)
{
    struct grid *grid =
        grid_create((const char *[]){ "MEASURES", "HERE", "HOW, OR WHY NOT", NULL }, 3);
    list_each (ability, checkup->abilities)
        for (const char *rest = ability->detail; *rest; rest += strspn(rest, "; ")) {
            bool is_first = rest == ability->detail;
            size_t length = first_line_length(rest);
            grid_row(grid, "%s", is_first ? ability->name : "");
            grid_text(grid, "%s", !is_first ? "" : ability->is_available ? "yes" : "no");
            grid_text(grid, "%.*s", (int)length, rest);
            rest += length;
        }
    fputc('\n', out);
    grid_print(grid, out);
}

static void add_proof(struct grid *grid, const struct proof *proof)
{
    if (proof->outcome == PROOF_NOT_RUN)
        grid_text(grid, "-");
    else if (proof->outcome == PROOF_NO_COUNTER)
        grid_text(grid, "no counter");
    else if (isnan(proof->counted_flops))
        grid_text(grid, "WRONG n/a");
    else
        grid_text(grid, "%s%.1f", proof->outcome == PROOF_WRONG ? "WRONG " : "",
                  100 * proof->counted_flops / proof->flops);
}

static void print_proofs(const struct checkup *checkup, FILE *out)
{
    struct grid *grid = grid_create(
        (const char *[]){ "FLOPS COUNTED %", "SCALAR", "128-BIT", "256-BIT", "512-BIT", NULL }, 1);
    for (enum precision precision = 0; precision < PROVED_PRECISIONS; precision++) {
        grid_row(grid, "%s", precision_names[precision]);
        for (enum width width = 0; width < WIDTHS; width++)
            add_proof(grid, &checkup->proofs[width][precision]);
    }
    grid_drop_unmeasured(grid);
    fputc('\n', out);
    grid_print(grid, out);
}

static bool shows_duty(const struct checkup *checkup, enum stage stage)
{
    return stage == STAGE_TOGETHER && checkup->duty_source != DUTY_UNKNOWN;
}

static struct grid *create_stage_grid(const struct checkup *checkup, enum stage stage)
{
    const char *headings[2 * KERNELS + 4] = { stage == STAGE_ALONE ? "ALONE" : "TOGETHER" };
    size_t count = 1;
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (checkup->has_kernel[kernel]) {
            headings[count++] = kernel_titles[kernel];
            headings[count++] = "GFLOPS";
        }
    headings[count++] = "ON CPU %";
    headings[count] = shows_duty(checkup, stage) ? "DUTY %" : NULL;
    return grid_create(headings, 1);
}

static void add_cpu(struct grid *grid, const struct checkup *checkup, const struct checked_cpu *cpu,
                    enum stage stage)
{
    double on_cpu = NAN;
    grid_row(grid, "cpu %u%s%s", cpu->number, cpu->is_efficiency_core ? " E" : "",
             cpu->is_slow ? " SLOW" : "");
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (checkup->has_kernel[kernel]) {
            grid_figure(grid, cpu->results[stage][kernel].ghz, 3);
            grid_figure(grid, cpu->results[stage][kernel].gflops, 1);
            on_cpu = fmin(on_cpu, cpu->results[stage][kernel].on_cpu);
        }
    grid_figure(grid, 100 * on_cpu, 0);
    if (shows_duty(checkup, stage))
        grid_figure(grid, 100 * cpu->duty, 0);
}

static void print_stage(const struct checkup *checkup, enum stage stage, FILE *out)
{
    struct grid *grid = create_stage_grid(checkup, stage);
    size_t loaded = 0;
    list_each (cpu, checkup->cpus)
        if (cpu->results[stage][KERNEL_SCALAR].was_run) {
            add_cpu(grid, checkup, cpu, stage);
            loaded++;
        }
    if (loaded > 2) {
        grid_row(grid, "median");
        for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
            if (checkup->has_kernel[kernel]) {
                struct trial_result typical = health_typical(checkup, stage, kernel);
                grid_figure(grid, typical.ghz, 3);
                grid_figure(grid, typical.gflops, 1);
            }
    }
    fputc('\n', out);
    grid_print(grid, out);
    if (loaded < checkup->cpus.count)
        fprintf(out, "%zu of %zu CPUs were loaded alone; choose others with taskset.\n", loaded,
                checkup->cpus.count);
}

static void print_hold(const struct checkup *checkup, FILE *out)
{
    struct grid *grid = grid_create((const char *[]){ "HELD UNTIL s", NULL }, 1);
    for (unsigned step = 0; step < HELD_STEPS; step++) {
        char *heading = string_format("%.*f", checkup->held_s < HELD_STEPS,
                                      checkup->held_s * (step + 1) / HELD_STEPS);
        grid_column(grid, heading);
        free(heading);
    }
    grid_row(grid, "%s GHz", kernel_names[checkup->held_kernel]);
    for (unsigned step = 0; step < HELD_STEPS; step++)
        grid_figure(grid, sag_step(checkup, step).ghz, 3);
    grid_row(grid, "GFLOPS a CPU");
    for (unsigned step = 0; step < HELD_STEPS; step++)
        grid_figure(grid, sag_step(checkup, step).gflops, 1);
    fputc('\n', out);
    grid_print(grid, out);
}

static void append_rate(char **text, double rate)
{
    if (isnan(rate))
        string_append(text, "n/a");
    else
        string_append(text, "%.*f", rate < 100, rate);
}

/* Widths and levels that the CPU lacks are left out. */
static void print_roofs(const char *heading, const struct roofs *roofs, enum roof first,
                        enum roof last, FILE *out)
{
    char *text = NULL;
    for (enum roof roof = first; roof <= last; roof++)
        if (!isnan(roofs->rates[roof]) || roof == first || roof == ROOF_MEMORY) {
            string_append(&text, "%s%s ", text ? ", " : "", roof_titles[roof]);
            append_rate(&text, roofs->rates[roof]);
        }
    terminal_paragraph(out, false, TONE_PLAIN, "%s: %s.", heading, text);
    free(text);
}

static void print_capacity(const struct capacity *capacity, FILE *out)
{
    fputc('\n', out);
    print_roofs("One core, GFLOPS", &capacity->roofs, ROOF_SCALAR, ROOF_512, out);
    print_roofs("One core, GB/s", &capacity->roofs, ROOF_L1, ROOF_MEMORY, out);
    if (capacity->whole.cores < 2)
        return;
    char *text = string_format("All %zu cores, GB/s: main memory ", capacity->whole.cores);
    append_rate(&text, capacity->whole.gb_per_s);
    string_append(&text, ", each core's share ");
    append_rate(&text, capacity->roofs.rates[ROOF_MEMORY_SHARE]);
    if (capacity->numa_nodes.count > 1)
        list_each (each, capacity->numa_nodes) {
            string_append(&text, "%s node %d at ", each == capacity->numa_nodes.at ? "; NUMA" : ",",
                          each->node);
            append_rate(&text, each->bandwidth.gb_per_s);
        }
    terminal_paragraph(out, false, TONE_PLAIN, "%s.", text);
    free(text);
}

static void print_heat(struct heat heat, FILE *out)
{
    char *text = isnan(heat.celsius) ? string_format("n/a without the coretemp or k10temp driver")
                                     : string_format("up to %.0f C", heat.celsius);
    if (!isnan(heat.celsius) && !isnan(heat.critical_celsius))
        string_append(&text, " of a critical %.0f", heat.critical_celsius);
    if (isnan(heat.throttled_cpus))
        string_append(&text, "; throttle counts n/a, as on AMD or in a VM");
    else
        string_append(&text, "; CPUs throttled under the load: %.0f; events since boot: %.0f",
                      heat.throttled_cpus, heat.events_since_boot);
    terminal_paragraph(out, false, TONE_PLAIN, "Heat: %s.", text);
    free(text);
}

static void print_power(const struct sensors *sensors, FILE *out)
{
    char *text = NULL;
    bool lacks_watts = false;
    list_each (zone, sensors->packages) {
        string_append(&text, "%s%s ", text ? "; " : "", zone->name);
        if (isnan(zone->highest_watts))
            string_append(&text, "n/a");
        else
            string_append(&text, "up to %.0f W", zone->highest_watts);
        if (!isnan(zone->limit_watts))
            string_append(&text, ", limit %.0f W", zone->limit_watts);
        lacks_watts |= isnan(zone->energy_uj);
    }
    terminal_paragraph(out, false, TONE_PLAIN, "Power: %s.%s",
                       text ? text : "n/a without the intel_rapl driver, as in a VM",
                       lacks_watts ? " Most kernels show the watts only to root." : "");
    free(text);
}

void render_checkup_table(const struct checkup *checkup, const struct render_options *options,
                          FILE *out)
{
    print_node(checkup, out);
    print_answer(checkup, options, out);
    print_abilities(checkup, out);
    if (proof_had_counters(checkup))
        print_proofs(checkup, out);
    print_stage(checkup, STAGE_ALONE, out);
    print_stage(checkup, STAGE_TOGETHER, out);
    if (checkup->held_s > 0)
        print_hold(checkup, out);
    print_capacity(&checkup->capacity, out);
    print_heat(sensors_heat(&checkup->sensors), out);
    print_power(&checkup->sensors, out);
    fputs("\nGFLOPS: the kernels' own double-precision count, over CPU time.", out);
    if (!checkup->has_kernel[KERNEL_NEON] && !checkup->has_kernel[KERNEL_AVX512])
        fprintf(out, " This CPU has no %s.",
                checkup->has_kernel[KERNEL_AVX2] ? "AVX-512" : "AVX2 with FMA");
    fputc('\n', out);
    print_findings_of_level(checkup->profile->findings, LEVEL_WARNING, options, out);
    print_findings_of_level(checkup->profile->findings, LEVEL_NOTE, options, out);
}
