#include "metrics/efficiency.h"
#include "metrics/health.h"
#include "render/checkup.h"
#include "render/json.h"
#include "util/strings.h"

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

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

static json_t *json_of_cpu(const struct checked_cpu *cpu)
{
    json_t *object = json_pack("{sI so so ss? so sb}", "cpu", (json_int_t)cpu->number, "core",
                               json_count(cpu->core < 0 ? NAN : (double)cpu->core), "socket",
                               json_count(cpu->socket < 0 ? NAN : (double)cpu->socket), "governor",
                               unless_empty(cpu->policy.governor), "limit_ghz",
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
    const struct process_report *process = busiest_process(checkup->profile);
    const struct node *node = &checkup->probed.node;
    char *brand = string_from_bytes(process->cpu.brand);
    json_t *object =
        json_pack("{si so ss ss? so ss? sb sb so}", "schema", SCHEMA, "healthy",
                  json_of_health(checkup), "host", process->host, "cpu_model", unless_empty(brand),
                  "nominal_ghz", json_figure(checkup->nominal_ghz), "ghz_source",
                  tally_ghz_source_name(&checkup->profile->total.tally), "virtual",
                  !!(process->cpu.features & CPU_VIRTUAL), "container", node->is_container,
                  "perf_event_paranoid",
                  json_count(node->paranoid_level[0] ? strtod(node->paranoid_level, NULL) : NAN));
    free(brand);
    return object;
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
    json_object_set_new(object, "findings", json_of_findings(checkup->profile));
    json_print(object, out);
}
