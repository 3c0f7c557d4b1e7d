#include "rack/rack.h"
#include "render/terminal/grid.h"
#include "render/terminal/text.h"
#include "util/strings.h"

enum { MAX_GROUPS = 4, MAX_NODES = 6, VERDICT_COLUMNS = 24 };

static const int decimals[NODE_FIGURES] = { 3, 1, 1 };

static void print_answer(const struct rack *rack, const struct render_options *options, FILE *out)
{
    char *answer = rack_in_words(rack);
    bool is_judged = rack_slow_nodes(rack) || rack_compared_nodes(rack);
    terminal_paragraph(out, options->colour, is_judged ? TONE_STRONG : TONE_WARNING, "%s", answer);
    free(answer);
    print_findings_of_level(rack->findings, LEVEL_VERDICT, options, out);
}

static void print_groups(const struct rack *rack, const struct render_options *options, FILE *out)
{
    size_t shown = rows_shown(options, rack->groups.count, MAX_GROUPS);
    struct grid *grid = grid_create((const char *[]){ "CPU MODEL", "GROUP", "NODES", "CPUS",
                                                      "KERNEL", "GHz", "GFLOPS", "GB/s", NULL },
                                    1);
    for (size_t i = 0; i < shown; i++) {
        const struct rack_group *group = &rack->groups.at[i];
        const struct rack_node *example = group->example;
        grid_row(grid, "%s", *example->cpu_model ? example->cpu_model : "unknown");
        grid_text(grid, "%zu", i);
        grid_text(grid, "%zu", group->nodes);
        grid_text(grid, "%zu", example->cpus);
        grid_text(grid, "%s", example->kernel ? example->kernel : "n/a");
        for (enum node_figure figure = 0; figure < NODE_FIGURES; figure++)
            grid_figure(grid, group->references[figure], decimals[figure]);
    }
    fputc('\n', out);
    grid_print(grid, out);
    if (shown < rack->groups.count)
        fprintf(out, "%zu of %zu groups; --all shows the others.\n", shown, rack->groups.count);
}

static void add_node(struct grid *grid, const struct rack_node *node)
{
    char *verdicts = string_fitted(node->own_verdicts ? node->own_verdicts : "-", VERDICT_COLUMNS);
    grid_row(grid, "%s", node->name);
    grid_text(grid, "%zu", node->group);
    for (enum node_figure figure = 0; figure < NODE_FIGURES; figure++) {
        grid_figure(grid, node->figures[figure], decimals[figure]);
        if (node->is_behind[figure])
            grid_text(grid, "SLOW %.0f", 100 * node->shares[figure]);
        else
            grid_figure(grid, 100 * node->shares[figure], 0);
    }
    grid_text(grid, "%s", verdicts);
    free(verdicts);
}

static void print_nodes(const struct rack *rack, const struct render_options *options, FILE *out)
{
    size_t shown = rows_shown(options, rack->nodes.count, MAX_NODES);
    struct grid *grid = grid_create((const char *[]){ "NODE", "GROUP", "GHz", "%", "GFLOPS", "%",
                                                      "GB/s", "%", "OWN VERDICTS", NULL },
                                    1);
    for (size_t i = 0; i < shown; i++)
        add_node(grid, &rack->nodes.at[i]);
    fputc('\n', out);
    grid_print(grid, out);
    if (shown < rack->nodes.count)
        fprintf(out, "The worst %zu of %zu nodes; --all shows the others.\n", shown,
                rack->nodes.count);
}

void render_rack_table(const struct rack *rack, const struct render_options *options, FILE *out)
{
    print_answer(rack, options, out);
    print_groups(rack, options, out);
    print_nodes(rack, options, out);
    fputs("\nFigures are with all CPUs loaded. A group's are its upper quartiles, and % is of "
          "those.\n",
          out);
    print_findings_of_level(rack->findings, LEVEL_WARNING, options, out);
    print_findings_of_level(rack->findings, LEVEL_NOTE, options, out);
}
