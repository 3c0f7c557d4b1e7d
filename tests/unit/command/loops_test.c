/* Random structured programs are run, and their loops and counts must follow from a few counters.
 */
#include "report/loops/flow.h"
#include "report/loops/nesting.h"
#include "unit.h"

enum { PROGRAMS = 300, DEEPEST = 4, MOST_BLOCKS = 400, CALLS = 3 };

struct true_block {
    int depth;       /* of loops around it */
    int header;      /* of the innermost of those, or NO_BLOCK */
    int latch_trips; /* if it ends a loop: how often that goes round */
    int trips_done;
    double runs, entries;
};

struct program {
    struct code_graph graph;
    struct true_block truth[MOST_BLOCKS];
};

static int add_block(struct program *program, int depth, int header)
{
    int index = (int)program->graph.blocks.count;
    *list_add(&program->graph.blocks) = (struct graph_block){
        .basic = { .start = 16 * (uint64_t)index,
                   .size = 16,
                   .taken = NO_BLOCK,
                   .next = index + 1,
                   .end = END_FALL,
                   .starts_function = !index,
                   .runs = NAN,
                   .exits = NAN },
        .loop = NO_LOOP,
    };
    program->truth[index] = (struct true_block){ .depth = depth, .header = header };
    return index;
}

static void branch(struct program *program, int from, int to)
{
    program->graph.blocks.at[from].basic.end = END_BRANCH;
    program->graph.blocks.at[from].basic.taken = to;
}

/* Loops, and statements that may be skipped, each between plain blocks.
 * NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it */
static void add_statements(struct program *program, int room, int depth, int header)
{
    add_block(program, depth, header);
    for (unsigned left = room ? random_below(3) : 0; left--;) {
        int first = (int)program->graph.blocks.count;
        if (random_below(2)) {
            add_statements(program, room - 1, depth + 1, first);
            int latch = (int)program->graph.blocks.count - 1;
            branch(program, latch, first);
            program->truth[latch].latch_trips = 1 + (int)random_below(5);
        } else {
            add_block(program, depth, header);
            add_statements(program, room - 1, depth, header);
            branch(program, first, (int)program->graph.blocks.count);
        }
        add_block(program, depth, header);
    }
}

static void call(struct program *program)
{
    for (int at = 0, from = NO_BLOCK; at != NO_BLOCK;) {
        const struct basic_block *block = &program->graph.blocks.at[at].basic;
        struct true_block *truth = &program->truth[at];
        bool is_taken = truth->latch_trips ? ++truth->trips_done % truth->latch_trips
                                           : block->end == END_BRANCH && random_below(2);
        truth->runs++;
        truth->entries += from < at;
        from = at;
        at = is_taken ? block->taken : block->next;
    }
}

/* Only the entry, the body of each test and the head of each loop have a counter. */
static struct program run_random_program(void)
{
    struct program program = { 0 };
    add_statements(&program, DEEPEST, 0, NO_BLOCK);
    struct graph_block *blocks = program.graph.blocks.at;
    blocks[program.graph.blocks.count - 1].basic.end = END_LEAVE;
    blocks[program.graph.blocks.count - 1].basic.next = NO_BLOCK;
    for (int i = 0; i < CALLS; i++)
        call(&program);
    for (int i = 0; i < (int)program.graph.blocks.count; i++) {
        if (!i || program.truth[i].header == i || blocks[i - 1].basic.taken >= i)
            blocks[i].basic.runs = program.truth[i].runs;
        if (blocks[i].basic.taken == i)
            blocks[i].basic.exits = program.truth[i].entries;
    }
    nesting_find(&program.graph);
    flow_solve(&program.graph);
    return program;
}

static void each_block_is_in_its_nest(void **state)
{
    (void)state;
    for (int round = 0; round < PROGRAMS; round++) {
        struct program program = run_random_program();
        const struct code_graph *graph = &program.graph;
        for (size_t i = 0; i < graph->blocks.count; i++) {
            int loop = graph->blocks.at[i].loop, depth = 0;
            assert_int_equal(loop == NO_LOOP ? NO_BLOCK : graph->loops.at[loop].header,
                             program.truth[i].header);
            for (; loop != NO_LOOP; loop = graph->loops.at[loop].parent)
                depth++;
            assert_int_equal(depth, program.truth[i].depth);
        }
        code_graph_free(&program.graph);
    }
}

static void runs_trips_and_entries_follow_from_the_counters(void **state)
{
    (void)state;
    size_t loops = 0;
    for (int round = 0; round < PROGRAMS; round++) {
        struct program program = run_random_program();
        const struct code_graph *graph = &program.graph;
        for (size_t i = 0; i < graph->blocks.count; i++)
            assert_near(graph->blocks.at[i].basic.runs, program.truth[i].runs, 0);
        for (int loop = 0; loop < (int)graph->loops.count; loop++, loops++) {
            const struct true_block *header = &program.truth[graph->loops.at[loop].header];
            assert_near(flow_through_loop(graph, loop).trips, header->runs, 0);
            assert_near(flow_through_loop(graph, loop).entries, header->entries, 0);
        }
        code_graph_free(&program.graph);
    }
    assert_true(loops > PROGRAMS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(each_block_is_in_its_nest),
        UNIT_TEST(runs_trips_and_entries_follow_from_the_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
