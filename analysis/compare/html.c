/* The page of two runs. */
#include "compare/answer.h"
#include "compare/renderers.h"
#include "render/html/facts.h"
#include "render/html/flames.h"
#include "render/html/page.h"
#include "render/html/timeline.h"
#include "render/json_values.h"
#include "render/summary.h"
#include "util/strings.h"

#include <string.h>

enum { MAX_ROWS = 8192, MAX_RANKED = 12 };

static void add_side(json_t *row, const struct pair *pair, enum side side)
{
    static const char *const keys[SIDES][6] = {
        { "a_wall_s", "a_mflops", "a_ghz", "a_per_cycle", "a_on_cpu", "a_bound" },
        { "b_wall_s", "b_mflops", "b_ghz", "b_per_cycle", "b_on_cpu", "b_bound" },
    };
    const char *const *key = keys[side];
    json_object_set_new(row, *key++, json_figure(pair_wall_s(pair, side)));
    json_object_set_new(row, *key++, json_figure(pair_mflops(pair, side)));
    for (enum factor factor = 0; factor < FACTORS; factor++)
        json_object_set_new(row, *key++, json_figure(pair_factor(pair, side, factor)));
    json_object_set_new(row, *key, json_name(tally_flops_bound_name(&pair->rows[side].tally)));
}

static json_t *json_of_pair(const struct comparison *comparison, const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    const struct thread_report *thread = pair->threads[SIDE_B];
    const struct report *b = comparison->runs[SIDE_B];
    json_t *row =
        json_pack("{ss ss so ss? so so so so so so so}", "name", pair_label(pair), "kind",
                  part_kind_names[pair->kind], "lack", json_text(answer_on_lack(pair)), "b_host",
                  thread && b->hosts > 1 ? b->processes.at[thread->process].host : NULL, "change_s",
                  json_figure(pair_change_s(pair)), "wall_s", json_figure(ratios.wall), "flops",
                  json_figure(ratios.flops), "mflops", json_figure(ratios.mflops), "ghz",
                  json_figure(ratios.factors[FACTOR_CLOCK]), "per_cycle",
                  json_figure(ratios.factors[FACTOR_PER_CYCLE]), "on_cpu",
                  json_figure(ratios.factors[FACTOR_ON_CPU]));
    for (enum side side = 0; side < SIDES; side++)
        add_side(row, pair, side);
    return row;
}

struct weighed_pair {
    const struct pair *pair;
    double weight;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct weighed_pair *a = left, *b = right;
    int order = ORDER(b->weight, a->weight);
    return order ? order : ORDER(a->pair, b->pair);
}

/* Without a weight, they keep their order. */
static json_t *json_of_pairs(const struct comparison *comparison, pair_list pairs,
                             double (*weight)(const struct pair *),
                             const struct render_options *options)
{
    LIST(struct weighed_pair) sorted = { 0 };
    json_t *rows = json_array();
    list_each (pair, pairs)
        *list_add(&sorted) = (struct weighed_pair){ pair, weight ? weight(pair) : 0 };
    list_sort(&sorted, heaviest_first);
    for (size_t i = 0; i < rows_shown(options, sorted.count, MAX_ROWS); i++)
        json_array_append_new(rows, json_of_pair(comparison, sorted.at[i].pair));
    free(sorted.at);
    return page_rows(rows, pairs.count);
}

static json_t *json_of_ranking(const struct comparison *comparison,
                               const struct render_options *options)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < rows_shown(options, comparison->ranking.count, MAX_RANKED); i++)
        json_array_append_new(rows, json_of_pair(comparison, comparison->ranking.at[i]));
    return page_rows(rows, comparison->ranking.count);
}

static json_t *json_of_figures(const struct comparison *comparison)
{
    compared_figures figures = answer_figures(comparison);
    const struct row *totals = comparison->total.rows;
    json_t *rows = json_array();
    list_each (figure, figures)
        json_array_append_new(
            rows,
            json_pack(
                "{ss so so so ss? ss?}", "name", figure->label + strspn(figure->label, " "), "a",
                json_figure(figure->values[SIDE_A]), "b", json_figure(figure->values[SIDE_B]),
                "ratio", json_figure(figure->ratio), "a_bound",
                figure->is_count ? tally_flops_bound_name(&totals[SIDE_A].tally) : NULL, "b_bound",
                figure->is_count ? tally_flops_bound_name(&totals[SIDE_B].tally) : NULL));
    free(figures.at);
    return rows;
}

static json_t *json_of_run(const struct report *run, const char *path)
{
    return json_pack("{so so so so so so}", "path", json_text(string_from_bytes(path)), "extent",
                     json_text(summary_of_extent(run, SIZE_MAX)), "sources",
                     json_text(summary_of_sources(run)), "nominal_ghz",
                     json_figure(run->efficiency.nominal_ghz), "facts", page_facts(run), "timeline",
                     page_timeline(run));
}

void render_comparison_html(const struct comparison *comparison, char *const paths[SIDES],
                            const struct render_options *options, FILE *out)
{
    json_t *data = json_pack(
        "{s[oo] so so so so so}", "runs", json_of_run(comparison->runs[SIDE_A], paths[SIDE_A]),
        json_of_run(comparison->runs[SIDE_B], paths[SIDE_B]), "answer",
        json_text(answer_of(comparison)), "noise", json_text(answer_on_noise(comparison)),
        "ranking", json_of_ranking(comparison, options), "figures", json_of_figures(comparison),
        "findings", json_of_findings(comparison->findings));
    json_object_update_new(
        data,
        json_pack("{so so so so}", "phases",
                  json_of_pairs(comparison, comparison->phases, NULL, options), "regions",
                  json_of_pairs(comparison, comparison->regions, NULL, options), "functions",
                  json_of_pairs(comparison, comparison->functions, NULL, options), "threads",
                  json_of_pairs(comparison, comparison->threads, pair_size_of_change, options)));
    json_object_set_new(data, "causes", json_text(answer_on_causes(comparison)));
    json_object_set_new(data, "flames",
                        page_flames_of_change(comparison->runs[SIDE_A], comparison->runs[SIDE_B]));
    page_write("comparison", data, options, out);
}
