#include "compare/answer.h"
#include "compare/causes.h"
#include "compare/renderers.h"
#include "model/measures.h"
#include "render/figures.h"
#include "render/json_values.h"
#include "util/strings.h"

#include <math.h>

enum { SCHEMA = 1 };

static const char *const cause_keys[CAUSE_NONE + 1] = { "ghz",     "flops_per_cycle", "cpus_busy",
                                                        "threads", "hosts",           NULL };

static json_t *json_of_side(const struct comparison *comparison, const struct pair *pair,
                            enum side side)
{
    const struct thread_report *thread = pair->threads[side];
    if (!pair->is_in[side])
        return json_null();
    json_t *object = json_object();
    if (thread) {
        const struct process_report *process =
            &comparison->runs[side]->processes.at[thread->process];
        json_object_set_new(object, "host", json_string(process->host));
        json_object_set_new(object, "pid", json_integer(process->pid));
        json_object_set_new(object, "tid", json_integer(thread->tid));
        json_object_set_new(object, "cpu", json_integer(thread->cpu));
    }
    json_with_row(object, &pair->rows[side]);
    /* The row has given its clocks already. */
    for (enum factor factor = FACTOR_PER_CYCLE; factor < FACTORS; factor++)
        json_object_set_new(object, cause_keys[factor],
                            json_figure(pair_factor(pair, side, factor)));
    return object;
}

static json_t *json_of_pair(const struct comparison *comparison, const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    json_t *figures = json_pack("{so so so}", "wall_s", json_figure(ratios.wall), "flops",
                                json_figure(ratios.flops), "mflops", json_figure(ratios.mflops));
    for (enum factor factor = 0; factor < FACTORS; factor++)
        json_object_set_new(figures, cause_keys[factor], json_figure(ratios.factors[factor]));
    return json_pack(
        "{ss ss* ss* so so so ss? so ss?}", "name", pair->name, "display_name", pair->display_name,
        "module", pair->kind == PART_FUNCTION ? pair->module : NULL, "a",
        json_of_side(comparison, pair, SIDE_A), "b", json_of_side(comparison, pair, SIDE_B),
        "change_s", json_figure(pair_change_s(pair)), "only_in", pair_only_in(pair), "ratio",
        figures, "main_cause", cause_keys[cause_in_rate(comparison, pair)]);
}

static json_t *json_of_headline(const struct comparison *comparison)
{
    const size_t *threads = comparison->threads_at_once;
    json_t *pair = json_of_pair(comparison, &comparison->total);
    json_t *figures = json_object_get(pair, "ratio");
    json_object_set_new(figures, cause_keys[CAUSE_THREADS],
                        json_figure((double)threads[SIDE_B] / (double)threads[SIDE_A]));
    json_object_set_new(figures, cause_keys[CAUSE_HOSTS],
                        json_figure((double)comparison->runs[SIDE_B]->hosts /
                                    (double)comparison->runs[SIDE_A]->hosts));
    return pair;
}

static json_t *json_of_change(const struct comparison *comparison)
{
    static const char *const verdicts[] = { "same", "slower", "faster" };
    const struct difference *change = &comparison->change;
    char *message = answer_of(comparison);
    json_t *object =
        json_pack("{ss so so so so ss ss}", "measure", measure_names[comparison->measure], "a",
                  json_figure(change->sides[SIDE_A].median), "b",
                  json_figure(change->sides[SIDE_B].median), "ratio", json_figure(change->ratio),
                  "noise", json_figure(difference_has_measured_noise(change) ? change->noise : NAN),
                  "verdict", verdicts[change->verdict], "message", message);
    free(message);
    return object;
}

static json_t *json_of_pairs(const struct comparison *comparison, pair_list pairs)
{
    json_t *array = json_array();
    list_each (pair, pairs)
        json_array_append_new(array, json_of_pair(comparison, pair));
    return array;
}

static json_t *json_of_run(const struct report *run, const char *path_bytes)
{
    const struct process_report *process = report_busiest_process(run);
    char *path = string_from_bytes(path_bytes);
    json_t *object = json_pack(
        "{ss ss ss so so so so}", "path", path, "host", process->host, "command", process->command,
        "nominal_ghz", json_figure(process->nominal_ghz), "repeats", json_of_repeats(run),
        "findings", json_of_findings(run->findings), "causes", json_of_causes(run->causes));
    free(path);
    return object;
}

void render_comparison_json(const struct comparison *comparison, char *const paths[SIDES],
                            FILE *out)
{
    json_t *object = json_pack("{si so so}", "schema", SCHEMA, "a",
                               json_of_run(comparison->runs[SIDE_A], paths[SIDE_A]), "b",
                               json_of_run(comparison->runs[SIDE_B], paths[SIDE_B]));
    json_object_set_new(object, "change", json_of_change(comparison));
    json_object_set_new(object, "headline", json_of_headline(comparison));
    json_object_set_new(object, "total", json_of_headline(comparison));
    json_object_set_new(object, "compute", json_of_pair(comparison, &comparison->compute));
    json_object_set_new(object, "phases", json_of_pairs(comparison, comparison->phases));
    json_object_set_new(object, "regions", json_of_pairs(comparison, comparison->regions));
    json_object_set_new(object, "functions", json_of_pairs(comparison, comparison->functions));
    json_object_set_new(object, "waits", json_of_pairs(comparison, comparison->waits));
    json_object_set_new(object, "threads", json_of_pairs(comparison, comparison->threads));
    json_object_set_new(object, "findings", json_of_findings(comparison->findings));
    json_print(object, out);
}
