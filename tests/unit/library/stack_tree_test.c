/* Adds stacks to a real record, and reads them back from its file. */
#include "read/inputs.h"
#include "store/stack_tree.h"
#include "store/store.h"
#include "unit.h"

#include <pthread.h>

enum { DEEPEST = 24, FUNCTION_BYTES = 256, THREADS = 4 };

struct sample_case {
    unsigned depth;
    struct stack_frame frames[DEEPEST];
    uint32_t node;
};

struct batch {
    struct sample_case *cases;
    size_t count;
};

/* Each frame is one of so many. */
static struct batch random_batch(size_t count, unsigned choices)
{
    struct batch batch = { allocate(count, sizeof *batch.cases), count };
    for (struct sample_case *one = batch.cases; one < batch.cases + count; one++) {
        one->depth = 1 + random_below(DEEPEST);
        for (unsigned i = 0; i < one->depth; i++) {
            uint32_t address = FUNCTION_BYTES + 100 * random_below(choices);
            one->frames[i] = (struct stack_frame){ address, .in_function = address % FUNCTION_BYTES,
                                                   .kind = FRAME_CODE };
        }
    }
    return batch;
}

static void *add_batch(void *argument)
{
    const struct batch *batch = argument;
    for (struct sample_case *one = batch->cases; one < batch->cases + batch->count; one++) {
        one->node = stack_tree_add(0, one->frames, one->depth);
        stack_tree_add_sample(one->node, one->depth);
    }
    return NULL;
}

static struct recording record_in_threads(struct batch all, unsigned thread_count)
{
    struct record_header header = { .host = "node", .start_unix_ns = 1 };
    struct batch parts[THREADS];
    pthread_t threads[THREADS];
    struct recording recording;

    assert_int_equal(store_open(".", 0600, &header), 0);
    stack_tree_after_fork();
    for (unsigned i = 0; i < thread_count; i++) {
        size_t count = all.count / thread_count;
        parts[i] = (struct batch){ all.cases + i * count, count };
        assert_int_equal(pthread_create(&threads[i], NULL, add_batch, &parts[i]), 0);
    }
    for (unsigned i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    store_close(false);
    const char *problem = input_read(&(struct input){ .path = (char *)store_path() }, &recording);
    assert_string_equal(problem ? problem : "", "");
    return recording;
}

static void assert_all_weight_is_kept(const struct recording *recording, struct batch batch)
{
    uint64_t samples = 0, weight = 0;
    list_each (node, recording->stack_nodes) {
        samples += node->samples;
        weight += node->cpu_ns;
    }
    for (size_t i = 0; i < batch.count; i++)
        weight -= batch.cases[i].depth;
    assert_int_equal(samples, batch.count);
    assert_int_equal(weight, 0);
}

enum exactness { EXACT, WITH_GAP, WITHOUT_CALLERS, ONLY_WEIGHT, EXACTNESSES };

/* Whatever is kept of a stack must be true. */
static enum exactness check_case(const struct recording *recording, const struct sample_case *one)
{
    const struct stack_node *nodes = recording->stack_nodes.at, *node = &nodes[one->node];
    const struct stack_frame *frame = one->frames;
    if (node->kind == FRAME_CUT_NO_ROOM)
        return ONLY_WEIGHT;
    assert_int_equal(node->address / FUNCTION_BYTES, frame->address / FUNCTION_BYTES);
    if (nodes[node->parent].kind == FRAME_CUT_NO_ROOM)
        return WITHOUT_CALLERS;
    bool has_gap = nodes[node->parent].kind == FRAME_GAP;
    unsigned callers = 0;
    node = has_gap ? &nodes[node->parent] : node;
    for (const struct stack_node *up = node; up->parent; up = &nodes[up->parent])
        callers++;
    assert_in_range(callers, has_gap ? 0 : one->depth - 1, one->depth - 1);
    for (frame += one->depth - callers; node->parent; frame++) {
        node = &nodes[node->parent];
        assert_int_equal(node->address, frame->address);
    }
    return has_gap ? WITH_GAP : EXACT;
}

static void threads_get_their_own_stacks_back(void **state)
{
    struct batch batch = random_batch(10000, 2);
    struct recording recording = record_in_threads(batch, THREADS);
    (void)state;
    for (size_t i = 0; i < batch.count; i++)
        assert_int_equal(check_case(&recording, &batch.cases[i]), EXACT);
    assert_all_weight_is_kept(&recording, batch);
    recording_free(&recording);
    free(batch.cases);
}

static void a_known_stack_takes_no_more_room(void **state)
{
    struct batch batch = random_batch(100000, 1);
    struct recording recording = record_in_threads(batch, 1);
    (void)state;
    assert_int_equal(recording.stack_nodes.count, 1 + DEEPEST);
    assert_all_weight_is_kept(&recording, batch);
    recording_free(&recording);
    free(batch.cases);
}

static void a_full_tree_gets_rougher_and_loses_no_weight(void **state)
{
    struct batch batch = random_batch(200000, 1 << 18);
    struct recording recording = record_in_threads(batch, THREADS);
    unsigned counts[EXACTNESSES] = { 0 };
    (void)state;
    for (size_t i = 0; i < batch.count; i++)
        counts[check_case(&recording, &batch.cases[i])]++;
    for (int i = 0; i < EXACTNESSES; i++)
        assert_true(counts[i] > 1000);
    assert_in_range(recording.stack_nodes.count, 1, RECORD_MAX_STACK_NODES + 1);
    assert_all_weight_is_kept(&recording, batch);
    recording_free(&recording);
    free(batch.cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(threads_get_their_own_stacks_back),
        UNIT_TEST(a_known_stack_takes_no_more_room),
        UNIT_TEST(a_full_tree_gets_rougher_and_loses_no_weight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
