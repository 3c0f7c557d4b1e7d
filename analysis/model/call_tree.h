/* Who calls whom: a node for each function under each chain of callers. */
#ifndef TACHO_MODEL_CALL_TREE_H
#define TACHO_MODEL_CALL_TREE_H

#include "model/activities.h"
#include "symbols/source_place.h"
#include "timeline/tally.h"
#include "util/pair_map.h"
#include "util/text_pool.h"

struct stack_sums {
    double cpu_s, samples, flops;
    double exact_flops; /* the part that was measured here, and not apportioned */
    double missed_s;    /* time in arithmetic that was not counted */
};

/* Marks that no record holds, beside those of enum frame_kind. */
enum { FRAME_CUT_UNRECORDED = FRAME_KINDS, FRAME_GROUP, FRAME_SLEEP, TREE_FRAME_KINDS };

/* A function, or a mark such as that of a cut. */
struct tree_frame {
    unsigned kind; /* FRAME_CODE for a function */
    const char *label;
    const char *symbol, *module; /* NULL for a mark; the first also if it has none */
    struct source_position defined;
    enum activity activity; /* that of its library, or a more exact one */
    bool is_standard;       /* it is of the system's headers or start-up code, not the user's */
    bool is_packaged;       /* see struct hot_function */
    bool is_python;
    bool is_imports; /* the one Python frame that stands for the import system */
};

/* Whether the user wrote it, and can change it. */
static inline bool tree_frame_is_users(const struct tree_frame *frame)
{
    return frame->kind == FRAME_CODE && !frame->activity && !frame->is_standard &&
           !frame->is_packaged;
}

struct tree_node {
    uint32_t parent, frame, depth;
    uint32_t end; /* its descendants follow it, up to here */
    bool is_inlined, is_blas_call;
    bool is_team_body; /* threads work on it for their master, so it is not sure under which */
    struct source_position called_at; /* the place with the most time */
    const char *called_as;            /* the symbol that its caller imports, or NULL */
    struct stack_sums own, total;
};

/* Once it is ordered, each node comes before its children, of which the heaviest is the first. Node
 * 0 and frame 0 stand for all stacks. A zeroed one is empty. */
struct call_tree {
    LIST(struct tree_frame) frames;
    LIST(struct tree_node) nodes;
    struct text_pool texts;
    struct pair_map children; /* until it is ordered */
};

struct tree_mark {
    const char *label;
    const char *key, *cause; /* of a cut: for scripts, and to follow "cut by" */
};

/* By the kind of frame. */
extern const struct tree_mark call_tree_marks[TREE_FRAME_KINDS];

static inline bool frame_kind_is_cut(unsigned kind)
{
    return (kind >= FRAME_CUT_NO_TABLE && kind <= FRAME_CUT_NO_ROOM) ||
           kind == FRAME_CUT_UNRECORDED;
}

static inline const struct tree_frame *call_tree_frame(const struct call_tree *tree, size_t node)
{
    return &tree->frames.at[tree->nodes.at[node].frame];
}

/* Makes the root. */
void call_tree_begin(struct call_tree *tree);

/* It copies the texts. */
uint32_t call_tree_add_frame(struct call_tree *tree, struct tree_frame frame);

/* Finds or adds it. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t frame);

/* Orders the nodes by their time. Returns the new index of each, which the caller frees. */
uint32_t *call_tree_order(struct call_tree *tree);

/* Works out the totals from the nodes' own sums. */
void call_tree_sum(struct call_tree *tree);

/* The sums of each frame, where a recursive call counts once. The caller frees them. */
struct frame_sums {
    struct stack_sums own, total;
};

struct frame_sums *call_tree_sums_by_frame(const struct call_tree *tree);

/* The other way round: the chosen frames, and under each its callers, with the time that it spent
 * for them. `is_chosen` has a flag for each frame. */
void call_tree_invert(const struct call_tree *tree, const bool *is_chosen,
                      struct call_tree *callers);

void call_tree_free(struct call_tree *tree);

void stack_sums_add(struct stack_sums *sum, const struct stack_sums *part);

/* NAN where none were counted. The rate is one thread's, and needs some samples. */
double stack_flops(const struct stack_sums *sums);
double stack_mflops(const struct stack_sums *sums);
enum flops_bound stack_flops_bound(const struct stack_sums *sums);

#endif
