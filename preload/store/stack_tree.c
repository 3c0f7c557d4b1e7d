#include "store/stack_tree.h"

#include "base/memory.h"
#include "shared/hash.h"
#include "store/store.h"

#include <stdatomic.h>

enum { BLOCK_NODES = 46, BLOCKS = RECORD_MAX_STACK_NODES / BLOCK_NODES + 1 };

/* The index is in tiers, each four times as large as the one before. An entry goes to the first
 * that has room in its bucket, so a process touches only as much memory as its stacks need. It
 * holds a node's number, and above that the top of its hash. */
enum { TIERS = 5, FIRST_TIER_BUCKETS = 256, BUCKET_ENTRIES = 8, NUMBER_BITS = 18 };
_Static_assert(RECORD_MAX_STACK_NODES < 1 << NUMBER_BITS, "an entry holds every number");

typedef _Atomic uint64_t bucket[BUCKET_ENTRIES];

static bucket *_Atomic tiers[TIERS];
static _Atomic uint32_t blocks[BLOCKS]; /* file offsets */
static _Atomic uint32_t node_count;

static size_t buckets_in(unsigned tier)
{
    return (size_t)FIRST_TIER_BUCKETS << 2 * tier;
}

/* 0 if there is none. */
static uint32_t find(uint64_t hash)
{
    for (unsigned tier = 0; tier < TIERS && tiers[tier]; tier++)
        for (unsigned i = 0; i < BUCKET_ENTRIES; i++) {
            uint64_t entry = tiers[tier][hash % buckets_in(tier)][i];
            if (!entry || (entry ^ hash) >> NUMBER_BITS == 0)
                return entry % (1 << NUMBER_BITS);
        }
    return 0;
}

static bucket *tier_of(unsigned tier)
{
    size_t bytes = buckets_in(tier) * sizeof(bucket);
    bucket *none = NULL, *added = tiers[tier] ? NULL : memory_map(bytes);
    if (added && !atomic_compare_exchange_strong(&tiers[tier], &none, added))
        memory_unmap(added, bytes);
    return tiers[tier];
}

/* Two threads may each add the same stack at once. The reader joins those. */
static void add_to_index(uint64_t hash, uint32_t number)
{
    uint64_t entry = hash >> NUMBER_BITS << NUMBER_BITS | number;
    for (unsigned tier = 0; tier < TIERS && tier_of(tier); tier++)
        for (unsigned i = 0; i < BUCKET_ENTRIES; i++) {
            uint64_t none = 0;
            if (atomic_compare_exchange_strong(&tiers[tier][hash % buckets_in(tier)][i], &none,
                                               entry))
                return;
        }
}

/* NULL unless its block exists. */
static struct record_stack_node *node_at(uint32_t number)
{
    uint32_t offset = number ? blocks[(number - 1) / BLOCK_NODES] : 0;
    struct record_stack_nodes *block = offset ? store_at(offset) : NULL;
    return block ? (struct record_stack_node *)block->items + (number - 1) % BLOCK_NODES : NULL;
}

/* Of two that are claimed at once, one stays empty. */
static void add_block(uint32_t index)
{
    struct record_stack_nodes *block = store_claim(
        BLOCK_STACK_NODES, sizeof *block + BLOCK_NODES * sizeof(struct record_stack_node));
    uint32_t none = 0;
    if (!block)
        return;
    block->first = index * BLOCK_NODES + 1;
    block->item_size = sizeof(struct record_stack_node);
    atomic_compare_exchange_strong(&blocks[index], &none, store_offset_of(block));
}

static uint32_t add_node(uint32_t parent, const struct stack_frame *frame)
{
    uint32_t number = node_count < RECORD_MAX_STACK_NODES ? ++node_count : 0;
    if (!number || number > RECORD_MAX_STACK_NODES)
        return 0;
    if (!node_at(number))
        add_block((number - 1) / BLOCK_NODES);
    struct record_stack_node *node = node_at(number);
    if (!node)
        return 0;
    node->address = frame->address;
    node->parent = parent;
    node->runtimes = frame->runtimes;
    __atomic_store_n(&node->kind, frame->kind, __ATOMIC_RELEASE);
    add_to_index(frame->hash, number);
    return number;
}

/* The frames that the tree lacks come first. */
struct known_part {
    uint32_t node;
    unsigned missing;
};

static struct known_part find_known(uint32_t parent, struct stack_frame *frames, unsigned count)
{
    struct known_part known = { parent, count };
    uint64_t hash = hash_add(0, parent);
    for (unsigned i = count; i--;)
        frames[i].hash = hash = hash_add(hash + frames[i].kind, frames[i].address);
    /* Mostly all are known, or all but the first. Otherwise the search halves. */
    for (unsigned low = 0; low < known.missing;) {
        unsigned tried = low < 2 ? low : (low + known.missing) / 2;
        uint32_t node = find(frames[tried].hash);
        if (node)
            known = (struct known_part){ node, tried };
        else
            low = tried + 1;
    }
    return known;
}

/* Adds them if the tree then has no more than this many eighths of its room. */
static uint32_t add_within(unsigned eighths, struct known_part known,
                           const struct stack_frame *frames)
{
    size_t by_file = store_series_budget() / 4 / sizeof(struct record_stack_node);
    size_t room = (by_file < RECORD_MAX_STACK_NODES ? by_file : RECORD_MAX_STACK_NODES) - 1;
    if (known.missing && node_count + known.missing > room / 8 * eighths)
        return 0;
    while (known.missing && (known.node = add_node(known.node, &frames[--known.missing])))
        continue;
    return known.node;
}

/* With less room, the innermost function is kept without its place, after the callers that are
 * known and a gap; then under no caller; and at last only the weight. */
uint32_t stack_tree_add(uint32_t parent, struct stack_frame *frames, unsigned count)
{
    struct known_part known = find_known(parent, frames, count);
    uint32_t node = add_within(5, known, frames);
    if (node || !count)
        return node;

    struct stack_frame rough[] = { frames[0], { .kind = FRAME_GAP } };
    rough[0].address -= rough[0].in_function;
    node = add_within(7, find_known(known.node, rough, known.missing > 1 ? 2 : 1), rough);
    rough[1].kind = FRAME_CUT_NO_ROOM;
    if (!node)
        node = add_within(8, find_known(0, rough, 2), rough);
    if (!node)
        node = find_known(0, &rough[1], 1).node;
    return node ? node : add_node(0, &rough[1]);
}

void stack_tree_add_sample(uint32_t node, uint64_t cpu_ns)
{
    struct record_stack_node *sums = node_at(node);
    if (!sums)
        return;
    __atomic_fetch_add(&sums->samples, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sums->cpu_ns, cpu_ns, __ATOMIC_RELAXED);
}

void stack_tree_add_flops(uint32_t node, uint64_t flops)
{
    struct record_stack_node *sums = node_at(node);
    if (sums)
        __atomic_fetch_add(&sums->blas_flops, flops, __ATOMIC_RELAXED);
}

void stack_tree_after_fork(void)
{
    for (unsigned tier = 0; tier < TIERS && tiers[tier]; tier++)
        memory_unmap(atomic_exchange(&tiers[tier], NULL), buckets_in(tier) * sizeof(bucket));
    for (uint32_t i = 0; i < BLOCKS && i * BLOCK_NODES < node_count; i++)
        blocks[i] = 0;
    node_count = 0;
}
