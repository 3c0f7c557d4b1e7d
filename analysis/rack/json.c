/* A rack as JSON, by itself or as the data of a page. */
#include "rack/rack.h"
#include "render/html/facts.h"
#include "render/html/page.h"
#include "render/json_values.h"

enum { SCHEMA = 1 };

static const char *const figure_keys[NODE_FIGURES] = { "ghz", "gflops", "gb_per_s" };

static json_t *with_figures(json_t *object, const double figures[NODE_FIGURES])
{
    for (enum node_figure figure = 0; figure < NODE_FIGURES; figure++)
        json_object_set_new(object, figure_keys[figure], json_figure(figures[figure]));
    return object;
}

static json_t *json_of_node(const struct rack_node *node)
{
    json_t *behind = json_array();
    for (enum node_figure figure = 0; figure < NODE_FIGURES; figure++)
        if (node->is_behind[figure])
            json_array_append_new(behind, json_string(figure_keys[figure]));
    return with_figures(json_pack("{ss ss sI sI sb so sb so}", "host", node->host, "path",
                                  node->path, "cpus", (json_int_t)node->cpus, "group",
                                  (json_int_t)node->group, "slow", rack_node_is_slow(node),
                                  "behind", behind, "failed_check", node->own_verdicts != NULL,
                                  "share", with_figures(json_object(), node->shares)),
                        node->figures);
}

static json_t *json_of_group(const struct rack_group *group)
{
    const struct rack_node *example = group->example;
    return with_figures(json_pack("{so sI so sI}", "cpu_model", json_name(example->cpu_model),
                                  "cpus", (json_int_t)example->cpus, "kernel",
                                  json_name(example->kernel), "nodes", (json_int_t)group->nodes),
                        group->references);
}

static json_t *json_of_rack(const struct rack *rack)
{
    json_t *nodes = json_array(), *groups = json_array();
    list_each (node, rack->nodes)
        json_array_append_new(nodes, json_of_node(node));
    list_each (group, rack->groups)
        json_array_append_new(groups, json_of_group(group));
    return json_pack("{si so so so}", "schema", SCHEMA, "groups", groups, "nodes", nodes,
                     "findings", json_of_findings(rack->findings));
}

void render_rack_json(const struct rack *rack, const struct render_options *options, FILE *out)
{
    (void)options;
    json_print(json_of_rack(rack), out);
}

void render_rack_html(const struct rack *rack, const struct render_options *options, FILE *out)
{
    json_t *data = json_of_rack(rack);
    for (size_t i = 0; i < rack->nodes.count; i++) {
        const struct rack_node *node = &rack->nodes.at[i];
        json_object_update_new(json_array_get(json_object_get(data, "nodes"), i),
                               json_pack("{ss ss? so so so}", "name", node->name, "own_verdicts",
                                         node->own_verdicts, "date", page_date(node->unix_s),
                                         "kernel_release", json_name(node->kernel_release),
                                         "ghz_source", json_name(node->ghz_source)));
    }
    json_object_set_new(data, "answer", json_text(rack_in_words(rack)));
    page_write("rack", data, options, out);
}
