#include "report/loops/source_loops.h"

#include <limits.h>
#include <math.h>

static const double most = 0.75; /* of a loop's instructions */

/* Whether both were inlined by the same calls, down to this frame, and lie in the same file there.
 * Equal texts are equal pointers. */
static bool share_frame(const struct source_place *a, const struct source_place *b, size_t depth)
{
    if (!a || !b || a->frames.count <= depth || b->frames.count <= depth)
        return false;
    for (size_t i = 0; i <= depth; i++) {
        const struct source_frame *x = &a->frames.at[i], *y = &b->frames.at[i];
        if (x->name != y->name || x->at.file != y->at.file ||
            (i < depth && x->at.line != y->at.line))
            return false;
    }
    return a->frames.at[depth].at.file;
}

int source_loop_line_of(const struct source_loop *loop, const struct code_instruction *instruction)
{
    return share_frame(loop->place, instruction->place, loop->depth)
               ? instruction->place->frames.at[loop->depth].at.line
               : 0;
}

static double count_in(const struct source_loop *loop, instruction_list own, int from, int to)
{
    double count = 0;
    list_each (instruction, own)
        count += source_loop_line_of(loop, *instruction) >= from &&
                 source_loop_line_of(loop, *instruction) <= to;
    return count;
}

/* Of the branches that steer it, the last one's function serves, unless most of the loop lies
 * outside that, as it does outside an iterator's comparison. */
static void find_frame(struct source_loop *loop, instruction_list own)
{
    double placed = 0;
    bool steers = false;
    list_each (each, own) {
        const struct source_place *place = (*each)->place;
        if (!place || !place->frames.count || !place->frames.at[place->frames.count - 1].at.file)
            continue;
        placed++;
        loop->place = (*each)->steers || !steers ? place : loop->place;
        steers |= (*each)->steers;
    }
    loop->depth = loop->place ? loop->place->frames.count - 1 : 0;
    while (loop->depth && count_in(loop, own, 1, INT_MAX) < most * placed)
        loop->depth--;
    if (!share_frame(loop->place, loop->place, loop->depth))
        loop->place = NULL;
}

/* A loop that is tested at its end begins where its body does. */
static void find_lines(struct source_loop *loop, instruction_list own)
{
    int steering = INT_MAX, lowest = INT_MAX;
    list_each (instruction, own) {
        int line = source_loop_line_of(loop, *instruction);
        steering = line && (*instruction)->steers && line < steering ? line : steering;
        lowest = line && line < lowest ? line : lowest;
        loop->last_line = line > loop->last_line ? line : loop->last_line;
    }
    bool is_tested_last = steering == INT_MAX || (steering == loop->last_line &&
                                                  count_in(loop, own, 1, steering - 1) >
                                                      count_in(loop, own, steering, steering));
    loop->first_line = is_tested_last ? lowest : steering;
}

/* The line that has most of its arithmetic, or without any, of its instructions. */
static int main_line(const struct source_loop *loop, instruction_list own)
{
    const double arithmetic_weight = 1000;
    struct pair_sums sums = { 0 };
    double highest = 0;
    int found = 0;
    list_each (instruction, own) {
        int line = source_loop_line_of(loop, *instruction);
        double sum = pair_sums_add(&sums, (uint64_t)line, 0,
                                   work_flops((*instruction)->work) > 0 ? arithmetic_weight : 1);
        found = line && sum > highest ? line : found;
        highest = line ? fmax(highest, sum) : highest;
    }
    pair_sums_free(&sums);
    return found;
}

struct finder {
    struct source_loops *loops;
    LIST(int) main_lines; /* of each source loop */
};

static int add_or_merge(struct finder *finder, struct source_loop loop, instruction_list own)
{
    int line = main_line(&loop, own);
    list_each (twin, finder->loops->all) {
        size_t index = (size_t)(twin - finder->loops->all.at);
        if (twin->parent != loop.parent || twin->depth != loop.depth ||
            !share_frame(twin->place, loop.place, loop.depth) ||
            (twin->first_line != loop.first_line && finder->main_lines.at[index] != line))
            continue;
        twin->first_line = loop.first_line < twin->first_line ? loop.first_line : twin->first_line;
        twin->last_line = loop.last_line > twin->last_line ? loop.last_line : twin->last_line;
        return (int)index;
    }
    *list_add(&finder->main_lines) = line;
    *list_add(&finder->loops->all) = loop;
    return (int)finder->loops->all.count - 1;
}

/* An outer loop's own instructions may all have the line that it begins at. */
static void extend_over_inner_loops(struct source_loops *loops)
{
    for (size_t i = loops->all.count; i--;) {
        const struct source_loop *inner = &loops->all.at[i];
        struct source_loop *outer = inner->parent == NO_LOOP ? NULL : &loops->all.at[inner->parent];
        if (!outer || inner->depth < outer->depth ||
            !share_frame(outer->place, inner->place, outer->depth))
            continue;
        int last = inner->depth == outer->depth ? inner->last_line
                                                : inner->place->frames.at[outer->depth].at.line;
        outer->last_line = last > outer->last_line ? last : outer->last_line;
    }
}

/* A nest on one line cannot be told apart by it. */
static int innermost_loop_of(const struct source_loops *loops, int around,
                             const struct code_instruction *instruction)
{
    const struct source_loop *outer = around == NO_LOOP ? NULL : &loops->all.at[around];
    if (instruction->steers ||
        (outer && source_loop_line_of(outer, instruction) == outer->first_line))
        return around;
    list_each (loop, loops->all)
        if (loop->parent == around && loop->place &&
            source_loop_line_of(loop, instruction) >= loop->first_line &&
            source_loop_line_of(loop, instruction) <= loop->last_line)
            return (int)(loop - loops->all.at);
    return around;
}

struct source_loops source_loops_find(const struct function_code *code)
{
    struct source_loops loops = {
        .of_loops = allocate(code->loops.count, sizeof *loops.of_loops),
        .of_instructions = allocate(code->instructions.count, sizeof *loops.of_instructions),
    };
    struct finder finder = { .loops = &loops };
    instruction_list *own = allocate(code->loops.count, sizeof *own);
    list_each (instruction, code->instructions)
        if (instruction->loop != NO_LOOP)
            *list_add(&own[instruction->loop]) = instruction;
    for (size_t i = code->loops.count; i--;) {
        int parent = code->loops.at[i].parent;
        struct source_loop loop = { .parent =
                                        parent == NO_LOOP ? NO_LOOP : loops.of_loops[parent] };
        find_frame(&loop, own[i]);
        if (loop.place)
            find_lines(&loop, own[i]);
        loops.of_loops[i] = add_or_merge(&finder, loop, own[i]);
        free(own[i].at);
    }
    extend_over_inner_loops(&loops);
    for (size_t i = 0; i < code->instructions.count; i++) {
        const struct code_instruction *instruction = &code->instructions.at[i];
        int around = instruction->loop == NO_LOOP ? NO_LOOP : loops.of_loops[instruction->loop];
        loops.of_instructions[i] =
            instruction->place ? innermost_loop_of(&loops, around, instruction) : around;
    }
    free(finder.main_lines.at);
    free(own);
    return loops;
}

void source_loops_free(struct source_loops *loops)
{
    free(loops->all.at);
    free(loops->of_loops);
    free(loops->of_instructions);
}
