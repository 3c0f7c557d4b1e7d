#include "metrics/health.h"
#include "render/checkup.h"
#include "render/json_values.h"

#include <math.h>

enum { SCHEMA = 1 };

static json_t *json_of_result(const struct trial_result *result)
{
    if (!result->was_run)
        return json_null();
    return json_pack("{so so so so so so so}", "ghz", json_figure(result->ghz), "gflops",
                     json_figure(result->gflops), "flops_per_cycle",
                     json_figure(result->flops_per_cycle), "cpu_s", json_figure(result->cpu_s),
                     "on_cpu", json_figure(result->on_cpu), "flops", json_count(result->flops),
                     "counted_flops", json_count(result->counted_flops));
}

static json_t *json_of_cpu(const struct checked_cpu *cpu)
{
    json_t *object = json_pack("{sI so so so so sb}", "cpu", (json_int_t)cpu->number, "core",
                               json_known(cpu->core), "socket", json_known(cpu->socket), "governor",
                               json_name(cpu->policy.governor), "limit_ghz",
                               json_figure(cpu->policy.limit_ghz), "slow", cpu->is_slow);
    for (enum stage stage = 0; stage < STAGES; stage++) {
        json_t *results = json_object();
        for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
            json_object_set_new(results, kernel_names[kernel],
                                json_of_result(&cpu->results[stage][kernel]));
        json_object_set_new(object, stage_names[stage], results);
    }
    return object;
}

static json_t *json_of_health(const struct checkup *checkup)
{
    if (!checkup_is_healthy(checkup))
        return json_false();
    return isnan(health_typical(checkup, STAGE_TOGETHER, KERNEL_SCALAR).ghz) ? json_null()
                                                                             : json_true();
}

static json_t *json_of_node(const struct checkup *checkup)
{
    const struct process_report *process = report_busiest_process(checkup->profile);
    const struct node *node = &checkup->probed.node;
    return json_pack(
        "{si so ss so so ss? sb sb so}", "schema", SCHEMA, "healthy", json_of_health(checkup),
        "host", process->host, "cpu_model", json_name(process->cpu_model), "nominal_ghz",
        json_figure(checkup->nominal_ghz), "ghz_source",
        tally_ghz_source_name(&checkup->profile->total.tally), "virtual",
        !!(process->cpu.features & CPU_VIRTUAL), "container", node->is_container,
        "perf_event_paranoid",
        json_count(node->paranoid_level[0] ? strtod(node->paranoid_level, NULL) : NAN));
}

void render_checkup_json(const struct checkup *checkup, FILE *out)
{
    json_t *object = json_of_node(checkup), *abilities = json_object(), *cpus = json_array();
    list_each (ability, checkup->abilities)
        json_object_set_new(
            abilities, ability->name,
            json_pack("{sb ss}", "available", ability->is_available, "detail", ability->detail));
    list_each (cpu, checkup->cpus)
        json_array_append_new(cpus, json_of_cpu(cpu));
    json_object_set_new(object, "measures", abilities);
    json_object_set_new(object, "cpus", cpus);
    json_object_set_new(object, "findings", json_of_findings(checkup->profile->findings));
    json_print(object, out);
}
