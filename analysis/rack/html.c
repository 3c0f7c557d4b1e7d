/* The page of a rack. */
#include "compare/renderers.h"
#include "render/html/facts.h"
#include "render/html/page.h"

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
    json_object_set_new(data, "answer", page_text(rack_in_words(rack)));
    page_write("rack", data, options, out);
}
