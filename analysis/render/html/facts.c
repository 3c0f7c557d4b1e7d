#include "render/html/facts.h"

#include "render/html/page.h"
#include "render/json_values.h"
#include "render/summary.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { MOST_VARIANTS = 3 };

static const char too_old[] = "n/a: an older tacho made the record; run again with this one";

/* What the processes of one host say about it. */
struct host {
    const char *name, *cpu_model, *kernel_release;
    struct cpu_allowance cpus; /* of all those that did work */
};

typedef LIST(struct host) host_list;

/* The hosts that agree on a fact. */
struct variant {
    char *text;
    const char *first_host;
    size_t hosts;
};

static bool did_work(const struct report *report, const struct process_report *process)
{
    for (size_t i = 0; i < process->thread_count; i++)
        if (report->threads.at[process->first_thread + i].is_busy)
            return true;
    return false;
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const struct host *)left)->name, ((const struct host *)right)->name);
}

static void merge_host(struct host *host, const struct host *part)
{
    host->cpu_model = *host->cpu_model ? host->cpu_model : part->cpu_model;
    host->kernel_release = *host->kernel_release ? host->kernel_release : part->kernel_release;
    host->cpus.allowed = (uint32_t)fmax(host->cpus.allowed, part->cpus.allowed);
    host->cpus.online = (uint32_t)fmax(host->cpus.online, part->cpus.online);
    for (size_t i = 0; i < CPU_MASK_WORDS; i++)
        host->cpus.mask[i] |= part->cpus.mask[i];
}

static host_list hosts_of(const struct report *report)
{
    const struct process_report *busiest = report_busiest_process(report);
    host_list parts = { 0 }, hosts = { 0 };
    list_each (process, report->processes)
        if (process == busiest || did_work(report, process))
            *list_add(&parts) = (struct host){ process->host, process->cpu_model,
                                               process->kernel_release, process->cpus };
    list_sort(&parts, by_name);
    list_each (part, parts)
        if (hosts.count && !by_name(part, &hosts.at[hosts.count - 1]))
            merge_host(&hosts.at[hosts.count - 1], part);
        else
            *list_add(&hosts) = *part;
    free(parts.at);
    return hosts;
}

static char *cpu_model_of(const struct host *host)
{
    return string_trimmed(*host->cpu_model ? host->cpu_model
                                           : "n/a: not recorded in so brief a run; see lscpu");
}

static char *kernel_of(const struct host *host)
{
    return string_copy(*host->kernel_release ? host->kernel_release : too_old);
}

static bool allows(const struct cpu_allowance *cpus, unsigned cpu)
{
    return cpu < CPU_MASK_BITS && cpus->mask[cpu / 64] >> cpu % 64 & 1;
}

/* Such as "6 of 64 (0-3, 8, 10)". */
static char *allowed_cpus_of(const struct host *host)
{
    const struct cpu_allowance *cpus = &host->cpus;
    char *ranges = NULL;
    unsigned count = 0;
    if (!cpus->allowed)
        return string_copy(too_old);
    for (unsigned cpu = 0; cpu < CPU_MASK_BITS; cpu++) {
        if (!allows(cpus, cpu))
            continue;
        count++;
        if (!cpu || !allows(cpus, cpu - 1))
            string_append(&ranges, "%s%u", ranges ? ", " : "", cpu);
        else if (!allows(cpus, cpu + 1))
            string_append(&ranges, "-%u", cpu);
    }
    char *text = string_format("%u", count > cpus->allowed ? count : cpus->allowed);
    if (cpus->online)
        string_append(&text, " of %u", cpus->online);
    if (count >= cpus->allowed) /* else they are more than the mask can tell apart */
        string_append(&text, " (%s)", ranges);
    free(ranges);
    return text;
}

static int commonest_first(const void *left, const void *right)
{
    const struct variant *a = left, *b = right;
    return a->hosts != b->hosts ? ORDER(b->hosts, a->hosts)
                                : strverscmp(a->first_host, b->first_host);
}

/* Where hosts differ, that may be the fault, so each variant gets a line that says who has it. */
static json_t *fact_of_hosts(host_list hosts, char *(*fact_of)(const struct host *))
{
    LIST(struct variant) variants = { 0 };
    char *text = NULL;
    list_each (host, hosts) {
        char *fact = fact_of(host);
        size_t known = 0;
        while (known < variants.count && strcmp(variants.at[known].text, fact) != 0)
            known++;
        if (known == variants.count)
            *list_add(&variants) = (struct variant){ fact, host->name, 0 };
        else
            free(fact);
        variants.at[known].hosts++;
    }
    list_sort(&variants, commonest_first);
    for (size_t i = 0; i < variants.count && i < MOST_VARIANTS; i++) {
        const struct variant *variant = &variants.at[i];
        string_append(&text, "%s%s", i ? "\n" : "", variant->text);
        if (variants.count == 1)
            string_append(&text, "%s", hosts.count > 1 ? " on each host" : "");
        else if (variant->hosts > 1)
            string_append(&text, " on %zu hosts", variant->hosts);
        else
            string_append(&text, " on %s", variant->first_host);
    }
    if (variants.count > MOST_VARIANTS)
        string_append(&text, "\nand %zu more variants", variants.count - MOST_VARIANTS);
    list_each (variant, variants)
        free(variant->text);
    free(variants.at);
    return json_text(text);
}

static json_t *names_of(host_list hosts)
{
    char *text = NULL;
    if (hosts.count > MOST_VARIANTS)
        return json_text(string_format("%zu, from %s to %s", hosts.count, hosts.at[0].name,
                                       hosts.at[hosts.count - 1].name));
    list_each (host, hosts)
        string_append(&text, "%s%s", text ? ", " : "", host->name);
    return json_text(text);
}

json_t *page_date(double unix_s)
{
    static const double year_10000_s = 253402300800;
    char text[32];
    struct tm date;
    if (!(unix_s > 0 && unix_s < year_10000_s))
        return json_null();
    strftime(text, sizeof text, "%F %T UTC", gmtime_r(&(time_t){ (time_t)unix_s }, &date));
    return json_string(text);
}

json_t *page_facts(const struct report *report)
{
    const struct process_report *program = summary_main_process(report);
    host_list hosts = hosts_of(report);
    json_t *facts = json_pack(
        "{so so so so so ss? ss? so}", "Started", page_date(report->processes.at->start_unix_s),
        "Hosts", names_of(hosts), "CPU model", fact_of_hosts(hosts, cpu_model_of), "Kernel",
        fact_of_hosts(hosts, kernel_of), "CPUs allowed", fact_of_hosts(hosts, allowed_cpus_of),
        "Job", program->job, "User", program->user, "Command", json_name(program->shell_command));
    free(hosts.at);
    return facts;
}
