/* A line for each stack: its frames from the outermost on, joined by ';', and its CPU microseconds.
 */
#include "render/formats.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* The format has no way to quote its separator. */
static char *name_of(const struct tree_frame *frame)
{
    char *name = string_printable(frame->label, "");
    for (char *separator = name; (separator = strchr(separator, ';'));)
        *separator = ',';
    return name;
}

void render_folded(const struct report *report, const struct render_options *options, FILE *out)
{
    const struct call_tree *tree = &report->stacks.tree;
    LIST(char *) path = { 0 };
    (void)options;
    for (size_t i = 1; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.at[i];
        long long microseconds = llround(node->own.cpu_s * 1e6);
        while (path.count >= node->depth)
            free(path.at[--path.count]);
        *list_add(&path) = name_of(call_tree_frame(tree, i));
        for (size_t depth = 0; microseconds > 0 && depth < path.count; depth++)
            fprintf(out, "%s%s", depth ? ";" : "", path.at[depth]);
        if (microseconds > 0)
            fprintf(out, " %lld\n", microseconds);
    }
    list_each (name, path)
        free(*name);
    free(path.at);
}
