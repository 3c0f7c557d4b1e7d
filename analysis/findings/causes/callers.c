/* From code that the user did not write to the line that called it. */
#include "findings/causes/leads.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <string.h>

/* Older versions of Clang do not name the body of an OpenMP construct after its function. */
static bool is_nameless_body(const char *function)
{
    return function && !strncmp(function, ".omp_", strlen(".omp_"));
}

/* At that site, or for a nameless body at the nearest of the user's above it. */
static const char *function_at(const struct stacks *stacks, uint32_t site)
{
    const char *body = call_tree_frame(&stacks->tree, stacks->sites.at[site].node)->label;
    for (; site && is_nameless_body(body); site = stacks->sites.at[site].parent) {
        const struct tree_frame *frame =
            call_tree_frame(&stacks->tree, stacks->sites.at[site].node);
        if (tree_frame_is_users(frame) && !is_nameless_body(frame->label))
            return frame->label;
    }
    return body;
}

struct calling calling_of(const struct stacks *stacks, const bool *is_chosen)
{
    struct {
        uint32_t user; /* the nearest site above the chosen frames */
        bool is_inside;
    } *above = allocate(stacks->sites.count, sizeof *above);
    struct calling calling = { 0 };
    struct pair_sums by_line = { 0 };
    double most_s = 0;
    for (uint32_t i = 1; i < stacks->sites.count; i++) {
        const struct call_site *site = &stacks->sites.at[i];
        uint32_t frame = stacks->tree.nodes.at[site->node].frame;
        above[i] = above[site->parent];
        above[i].is_inside |= is_chosen[frame];
        if (!above[i].is_inside) {
            above[i].user = tree_frame_is_users(&stacks->tree.frames.at[frame]) ? i : above[i].user;
            continue;
        }
        const struct call_site *user = &stacks->sites.at[above[i].user];
        double sum_s = pair_sums_add(&by_line, stacks->tree.nodes.at[user->node].frame,
                                     (uint32_t)user->at.line, site->pacing_s);
        calling.pacing_s += site->pacing_s;
        if (above[i].user && sum_s > most_s) {
            most_s = sum_s;
            calling.place = (struct user_line){ function_at(stacks, above[i].user), user->at };
        }
    }
    pair_sums_free(&by_line);
    free(above);
    return calling;
}

struct calling calling_of_frame(const struct stacks *stacks, uint32_t frame)
{
    bool *is_chosen = allocate(stacks->tree.frames.count + 1, sizeof *is_chosen);
    is_chosen[frame] = frame;
    struct calling calling = calling_of(stacks, is_chosen);
    free(is_chosen);
    return calling;
}

struct user_line place_in_frame(const struct stacks *stacks, uint32_t frame, struct user_line place)
{
    const char *caller =
        is_nameless_body(place.function) ? calling_of_frame(stacks, frame).place.function : NULL;
    return (struct user_line){ caller ? caller : place.function, place.at };
}

void append_user_line(char **text, const char *lead_in, struct user_line place)
{
    if (!place.function)
        return;
    char *name = display_name_fitted(place.function, NAME_COLUMNS);
    string_append(text, "%s%s", lead_in, name);
    if (place.at.file)
        string_append(text, " (%s:%d)", basename(place.at.file), place.at.line);
    free(name);
}
