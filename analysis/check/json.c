#include "check/health.h"
#include "check/renderers.h"
#include "check/sag.h"
#include "render/json_values.h"

#include <math.h>

enum { SCHEMA = 1 };

static json_t *json_of_result(const struct trial_result *result)
{
    if (!result->was_run)
        return json_null();
    return json_pack("{so so so so so so so so}", "ghz", json_figure(result->ghz), "effective_ghz",
                     json_figure(result->effective_ghz), "gflops", json_figure(result->gflops),
                     "flops_per_cycle", json_figure(result->flops_per_cycle), "cpu_s",
                     json_figure(result->cpu_s), "on_cpu", json_figure(result->on_cpu), "flops",
                     json_count(result->flops), "counted_flops", json_count(result->counted_flops));
}

static json_t *json_of_cpu(const struct checked_cpu *cpu)
{
    json_t *object = json_pack(
        "{sI so so so so sb so sb}", "cpu", (json_int_t)cpu->number, "core", json_known(cpu->core),
        "socket", json_known(cpu->socket), "governor", json_name(cpu->policy.governor), "limit_ghz",
        json_figure(cpu->policy.limit_ghz), "efficiency_core", cpu->is_efficiency_core, "duty",
        json_figure(cpu->duty), "slow", cpu->is_slow);
    for (enum stage stage = 0; stage < STAGES; stage++) {
        json_t *results = json_object();
        for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
            json_object_set_new(results, kernel_names[kernel],
                                json_of_result(&cpu->results[stage][kernel]));
        json_object_set_new(object, stage_names[stage], results);
    }
    return object;
}

static json_t *json_of_proofs(const struct checkup *checkup)
{
    static const char *const outcomes[] = {
        [PROOF_NO_COUNTER] = "no-counter", [PROOF_RIGHT] = "right", [PROOF_WRONG] = "wrong"
    };
    json_t *proofs = json_array();
    for (enum width width = 0; width < WIDTHS; width++)
        for (enum precision precision = 0; precision < PROVED_PRECISIONS; precision++) {
            const struct proof *proof = &checkup->proofs[width][precision];
            if (proof->outcome != PROOF_NOT_RUN)
                json_array_append_new(
                    proofs, json_pack("{ss ss ss so so}", "width", width_names[width], "precision",
                                      precision_names[precision], "outcome",
                                      outcomes[proof->outcome], "flops", json_count(proof->flops),
                                      "counted_flops", json_count(proof->counted_flops)));
        }
    return proofs;
}

static json_t *json_of_memory(const struct capacity *capacity)
{
    json_t *nodes = json_array();
    list_each (each, capacity->numa_nodes)
        json_array_append_new(nodes, json_pack("{si sI so}", "node", each->node, "cores",
                                               (json_int_t)each->bandwidth.cores, "gb_per_s",
                                               json_figure(each->bandwidth.gb_per_s)));
    return json_pack("{so so sI so}", "gb_per_s", json_figure(capacity->whole.gb_per_s),
                     "one_core_gb_per_s", json_figure(capacity->roofs.rates[ROOF_MEMORY]), "cores",
                     (json_int_t)capacity->whole.cores, "numa_nodes", nodes);
}

static json_t *json_of_hold(const struct checkup *checkup)
{
    if (checkup->held_s <= 0)
        return json_null();
    json_t *steps = json_array();
    for (unsigned step = 0; step < HELD_STEPS; step++) {
        struct held_step mean = sag_step(checkup, step);
        json_array_append_new(steps, json_pack("{so so}", "ghz", json_figure(mean.ghz), "gflops",
                                               json_figure(mean.gflops)));
    }
    return json_pack("{so ss so}", "duration_s", json_figure(checkup->held_s), "kernel",
                     kernel_names[checkup->held_kernel], "steps", steps);
}

static json_t *json_of_sensors(const struct sensors *sensors)
{
    struct heat heat = sensors_heat(sensors);
    json_t *packages = json_array();
    list_each (zone, sensors->packages)
        json_array_append_new(packages, json_pack("{so so so so}", "name", json_name(zone->name),
                                                  "watts", json_figure(zone->highest_watts),
                                                  "limit_watts", json_figure(zone->limit_watts),
                                                  "rated_watts", json_figure(zone->rated_watts)));
    return json_pack("{so so so so so}", "throttled_cpus", json_count(heat.throttled_cpus),
                     "throttle_events", json_count(heat.events_since_boot), "celsius",
                     json_figure(heat.celsius), "critical_celsius",
                     json_figure(heat.critical_celsius), "packages", packages);
}

static json_t *json_of_health(const struct checkup *checkup)
{
    enum health health = health_of(checkup);
    return health == HEALTH_UNJUDGED ? json_null() : json_boolean(health == HEALTH_GOOD);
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
    json_object_set_new(object, "unix_s", json_count(floor(checkup->unix_s)));
    json_object_set_new(object, "kernel_release",
                        json_name(report_busiest_process(checkup->profile)->kernel_release));
    json_object_set_new(object, "measures", abilities);
    json_object_set_new(object, "proofs", json_of_proofs(checkup));
    json_object_set_new(object, "cpus", cpus);
    json_object_set_new(object, "held", json_of_hold(checkup));
    json_object_set_new(object, "sensors", json_of_sensors(&checkup->sensors));
    json_object_set_new(object, "memory", json_of_memory(&checkup->capacity));
    json_object_set_new(object, "roofs", json_with_roofs(json_object(), &checkup->capacity.roofs));
    json_object_set_new(object, "findings", json_of_findings(checkup->profile->findings));
    json_print(object, out);
}
