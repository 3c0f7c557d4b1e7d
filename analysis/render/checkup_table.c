#include "metrics/health.h"
#include "render/checkup.h"
#include "render/finding_lines.h"
#include "render/grid.h"
#include "render/terminal.h"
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
    if (!checkup_is_healthy(checkup))
        print_findings_of_level(checkup->profile->findings, FINDING_VERDICT, options, out);
    else if (isnan(ghz))
        terminal_paragraph(out, options->colour, TONE_WARNING, "Not judged: the clock is n/a.");
    else
        terminal_paragraph(out, options->colour, TONE_STRONG,
                           "Healthy: %.3f GHz under scalar load on all allowed CPUs%s.", ghz,
                           checkup->cpus.count > 1 ? ", and none is behind its peers" : "");
}

/* A long detail gets a line for each clause: the cause, then the remedy. */
static void print_abilities(const struct checkup *checkup, FILE *out)
{
    struct grid *grid =
        grid_create((const char *[]){ "MEASURES", "HERE", "HOW, OR WHY NOT", NULL }, 3);
    list_each (ability, checkup->abilities)
        for (const char *rest = ability->detail; *rest; rest += strspn(rest, "; ")) {
            bool is_first = rest == ability->detail;
            size_t length = strlen(rest) <= DETAIL_COLUMNS ? strlen(rest) : strcspn(rest, ";");
            grid_row(grid, "%s", is_first ? ability->name : "");
            grid_text(grid, "%s", !is_first ? "" : ability->is_available ? "yes" : "no");
            grid_text(grid, "%.*s", (int)length, rest);
            rest += length;
        }
    fputc('\n', out);
    grid_print(grid, out);
}

static struct grid *create_stage_grid(const struct checkup *checkup, enum stage stage)
{
    const char *headings[2 * KERNELS + 3] = { stage == STAGE_ALONE ? "ALONE" : "TOGETHER" };
    size_t count = 1;
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (checkup->has_kernel[kernel]) {
            headings[count++] = kernel_titles[kernel];
            headings[count++] = "GFLOPS";
        }
    headings[count] = "ON CPU %";
    return grid_create(headings, 1);
}

static void add_cpu(struct grid *grid, const struct checkup *checkup, const struct checked_cpu *cpu,
                    enum stage stage)
{
    double on_cpu = NAN;
    grid_row(grid, "cpu %u%s", cpu->number, cpu->is_slow ? " SLOW" : "");
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (checkup->has_kernel[kernel]) {
            grid_figure(grid, cpu->results[stage][kernel].ghz, 3);
            grid_figure(grid, cpu->results[stage][kernel].gflops, 1);
            on_cpu = fmin(on_cpu, cpu->results[stage][kernel].on_cpu);
        }
    grid_figure(grid, 100 * on_cpu, 0);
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

void render_checkup_table(const struct checkup *checkup, const struct render_options *options,
                          FILE *out)
{
    print_node(checkup, out);
    print_answer(checkup, options, out);
    print_abilities(checkup, out);
    print_stage(checkup, STAGE_ALONE, out);
    print_stage(checkup, STAGE_TOGETHER, out);
    fputs("\nGFLOPS: the kernels' own double-precision count, over CPU time.", out);
    if (!checkup->has_kernel[KERNEL_NEON] && !checkup->has_kernel[KERNEL_AVX512])
        fprintf(out, " This CPU has no %s.",
                checkup->has_kernel[KERNEL_AVX2] ? "AVX-512" : "AVX2 with FMA");
    fputc('\n', out);
    print_findings_of_level(checkup->profile->findings, FINDING_WARNING, options, out);
    print_findings_of_level(checkup->profile->findings, FINDING_NOTE, options, out);
}
