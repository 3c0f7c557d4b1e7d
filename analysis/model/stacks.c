#include "model/stacks.h"

#include "symbols/display_name.h"
#include "util/strings.h"

#include <string.h>

double stacks_cpu_s(const struct stacks *stacks)
{
    return stacks->tree.nodes.count ? stacks->tree.nodes.at->total.cpu_s : 0;
}

struct wholeness stacks_wholeness(const struct stacks *stacks)
{
    const struct call_tree *tree = &stacks->tree;
    struct wholeness shares = { 0 };
    for (size_t i = 0; i < tree->nodes.count;) {
        const struct tree_node *node = &tree->nodes.at[i];
        unsigned kind = call_tree_frame(tree, i)->kind;
        double *broken = frame_kind_is_cut(kind) ? &shares.cut[kind]
                         : kind == FRAME_GAP     ? &shares.with_gap
                                                 : NULL;
        *(broken ? broken : &shares.whole) +=
            ratio(broken ? node->total.cpu_s : node->own.cpu_s, stacks_cpu_s(stacks));
        i = broken ? node->end : i + 1;
    }
    return shares;
}

const char *stacks_caller_label(const struct stacks *stacks, const struct library_time *time)
{
    const struct tree_frame *frames = stacks->tree.frames.at;
    return time->caller ? frames[time->caller].label : frames[time->entry].module;
}

char *stacks_activity_words(const struct library_time *time)
{
    enum { CALL_COLUMNS = 32 };
    char *words = string_copy(activity_names[time->activity].phrase);
    if (time->called_as) {
        char *name = activity_call_name(time->called_as),
             *call = display_name_fitted(name, CALL_COLUMNS);
        free(name);
        string_append(&words, " (%s)", call);
        free(call);
    }
    return words;
}

const char *stacks_python_callee(const struct stacks *stacks, struct source_position at)
{
    list_each (line, stacks->python_lines)
        if (line->callee && line->number == at.line &&
            stacks->tree.frames.at[line->frame].defined.file == at.file)
            return line->callee;
    return NULL;
}

void charge_add(struct charge *sum, const struct charge *part)
{
    sum->seconds += part->seconds;
    sum->elapsed_s += part->elapsed_s;
    sum->pacing_s += part->pacing_s;
    sum->calls += part->calls;
    sum->is_unfinished |= part->is_unfinished;
    sum->is_estimate |= part->is_estimate;
}

char *stacks_charge_place(const struct stacks *stacks, const struct charge *charge, size_t columns)
{
    const char *call = charge->through ? charge->through : charge->call;
    if (!charge->caller)
        return string_copy(call);
    char *place = display_name_fitted(stacks->tree.frames.at[charge->caller].label, columns);
    char *details = call ? display_name_fitted(call, columns) : NULL;
    if (charge->at.file)
        string_append(&details, "%s%s:%d", call ? ", " : "", basename(charge->at.file),
                      charge->at.line);
    if (details)
        string_append(&place, " (%s)", details);
    free(details);
    return place;
}

void stacks_free(struct stacks *stacks)
{
    call_tree_free(&stacks->tree);
    list_each (part, stacks->parts)
        free(part->own_s);
    free(stacks->sites.at);
    free(stacks->library_times.at);
    free(stacks->inlined_times.at);
    free(stacks->waits.at);
    free(stacks->kernel_times.at);
    free(stacks->python_lines.at);
    free(stacks->parts.at);
    free(stacks->spans.at);
}
