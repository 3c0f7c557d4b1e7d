/* A line for each stack: its frames, outermost first, joined by ';', and its CPU microseconds. */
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
    char **names = allocate(tree->frames.count, sizeof *names);
    uint32_t *path = allocate(tree->nodes.count, sizeof *path);
    (void)options;
    for (size_t i = 1; i < tree->frames.count; i++)
        names[i] = name_of(&tree->frames.at[i]);
    for (size_t i = 1; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.at[i];
        long long microseconds = llround(node->own.cpu_s * 1e6);
        path[node->depth] = node->frame;
        if (microseconds <= 0)
            continue;
        for (size_t depth = 1; depth <= node->depth; depth++)
            fprintf(out, "%s%c", names[path[depth]], depth < node->depth ? ';' : ' ');
        fprintf(out, "%lld\n", microseconds);
    }
    for (size_t i = 1; i < tree->frames.count; i++)
        free(names[i]);
    free(names);
    free(path);
}
