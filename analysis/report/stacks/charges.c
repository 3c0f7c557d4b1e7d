#include "report/stacks/charges.h"

#include "util/strings.h"

#include <string.h>

struct listing {
    struct stacks *stacks;
    const struct lineage *lineages;
    struct pair_map numbers[2]; /* of waits and of kernel times, by their place and their call */
};

static const char *name_of_node(struct call_tree *tree, uint32_t node)
{
    const char *symbol = tree->nodes.at[node].called_as;
    symbol = symbol ? symbol : call_tree_frame(tree, node)->symbol;
    return symbol ? text_pool_take(&tree->texts, activity_call_name(symbol)) : NULL;
}

/* The C library's function that made it, or where that has no name the nearest that has. */
static const char *system_call_at(struct call_tree *tree, const struct lineage *lineages,
                                  uint32_t node)
{
    for (; lineages[node].entry; node = tree->nodes.at[node].parent) {
        const char *name = name_of_node(tree, node);
        if (name && !strstr(name, "syscall_cancel"))
            return name;
    }
    return "syscall";
}

/* What MPI has other libraries do is the work of whoever called MPI. */
static uint32_t outermost_in_mpi(const struct call_tree *tree, uint32_t node)
{
    uint32_t outermost = node;
    for (; node; node = tree->nodes.at[node].parent)
        outermost = call_tree_frame(tree, node)->activity == ACTIVITY_MPI ? node : outermost;
    return outermost;
}

/* Nobody writes the names of Fortran's runtime. */
static const char *library_call(struct call_tree *tree, const struct lineage *lineage)
{
    const struct tree_frame *called = call_tree_frame(tree, lineage->below);
    if (lineage->user && called->is_python && !called->is_imports)
        return called->label;
    bool has_name = lineage->user && lineage->entry &&
                    activity_of_module(call_tree_frame(tree, lineage->entry)->module) !=
                        ACTIVITY_FORTRAN_RUNTIME;
    return has_name ? name_of_node(tree, lineage->entry) : NULL;
}

static struct charge place(const struct listing *listing, const struct gathered_charge *gathered,
                           uint32_t site)
{
    struct stacks *stacks = listing->stacks;
    uint32_t node = stacks->sites.at[site].node;
    const struct lineage *lineage = &listing->lineages[outermost_in_mpi(&stacks->tree, node)];
    struct charge charge = gathered->sums;

    while (site && stacks->sites.at[site].node != lineage->user)
        site = stacks->sites.at[site].parent;
    charge.caller = stacks->tree.nodes.at[lineage->user].frame;
    charge.activity = lineage->activity;
    charge.at = stacks->sites.at[site].at;
    charge.call = text_pool_add(&stacks->tree.texts,
                                gathered->type == CHARGE_SYSTEM_CALL
                                    ? system_call_at(&stacks->tree, listing->lineages, node)
                                    : wait_call_name(gathered->call));
    charge.through = library_call(&stacks->tree, lineage);
    charge.through = charge.through == charge.call ? NULL : charge.through;
    if (gathered->type != CHARGE_SLEEP && activity_is_parallel(lineage->activity))
        charge.kind = lineage->activity == ACTIVITY_MPI ? WAIT_MPI : WAIT_OPENMP;
    return charge;
}

/* Texts are pooled, so their addresses tell them apart. */
static void add(struct listing *listing, bool is_sleep, struct charge charge)
{
    charge_list *list = is_sleep ? &listing->stacks->waits : &listing->stacks->kernel_times;
    uint32_t number;
    if (pair_map_number(&listing->numbers[is_sleep],
                        (uint64_t)charge.caller << 32 | (uint32_t)charge.at.line,
                        (uintptr_t)charge.call * WAIT_KINDS + charge.kind, &number)) {
        *list_add(list) = charge;
        return;
    }
    struct charge *sum = &list->at[number - 1];
    sum->through = charge.seconds > sum->seconds ? charge.through : sum->through;
    charge_add(sum, &charge);
}

static int most_elapsed_first(const void *left, const void *right)
{
    const struct charge *a = left, *b = right;
    int order = ORDER(b->elapsed_s, a->elapsed_s);
    order = order ? order : ORDER(b->seconds, a->seconds);
    return order ? order : ORDER(a->caller, b->caller);
}

void charges_list(struct stacks *stacks, const struct gathered_stacks *gathered,
                  const struct lineage *lineages)
{
    struct listing listing = { stacks, .lineages = lineages };
    list_each (charge, gathered->charges)
        add(&listing, charge->type == CHARGE_SLEEP,
            place(&listing, charge, gathered->frames.at[charge->frame].site));
    list_sort(&stacks->waits, most_elapsed_first);
    list_sort(&stacks->kernel_times, most_elapsed_first);
    pair_map_free(&listing.numbers[0]);
    pair_map_free(&listing.numbers[1]);
}
