/* The blocks that still matter are copied side by side into a small record, for the parser. */
#include "read/follower.h"

#include "read/decode.h"
#include "read/parser.h"
#include "util/pair_map.h"
#include "util/strings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SCAN_BYTES = 1024, NATIVE_FRAMES = 24, PYTHON_FRAMES = 96, FOLLOWED_STACKS = 32 };

/* Every block that belongs to a thread begins like this. One of nodes has `first` there. */
struct block_head {
    struct record_block block;
    uint32_t thread;
};

_Static_assert(offsetof(struct record_series, thread) == offsetof(struct block_head, thread) &&
                   offsetof(struct record_credit, thread) == offsetof(struct block_head, thread) &&
                   offsetof(struct record_stack_nodes, first) ==
                       offsetof(struct block_head, thread),
               "series and credits name their thread in one place");

struct followed_block {
    uint32_t offset, size;
    uint8_t type;
    uint32_t thread;      /* the offset of its thread's block, or 0 */
    uint32_t copy_offset; /* in the latest look */
    /* The rest is only for a thread's own block. */
    uint32_t last_samples, last_calls; /* the offsets of the blocks that it is filling */
    bool has_ring, has_ended;
};

/* A block of the tree of stacks. Few of its nodes matter, so they are read one by one. */
struct node_block {
    uint32_t offset, first;
};

struct follower {
    char *path;
    uint64_t since_ns;
    size_t scanned;                     /* the blocks before this offset are known */
    size_t earlier_used;                /* at the look before; 0 at the first */
    LIST(struct followed_block) blocks; /* by offset */
    LIST(struct node_block) node_blocks;
    LIST(struct stack_node) nodes; /* those that were read; their places never change */
    struct pair_map node_numbers;
};

struct follower *follower_create(const char *path, uint64_t since_ns)
{
    struct follower *follower = allocate(1, sizeof *follower);
    follower->path = string_copy(path);
    follower->since_ns = since_ns;
    return follower;
}

void follower_free(struct follower *follower)
{
    free(follower->path);
    free(follower->blocks.at);
    free(follower->node_blocks.at);
    free(follower->nodes.at);
    pair_map_free(&follower->node_numbers);
    free(follower);
}

static bool is_before(const void *block, const void *offset)
{
    return ((const struct followed_block *)block)->offset < *(const uint32_t *)offset;
}

static struct followed_block *thread_at(const struct follower *follower, uint32_t offset)
{
    size_t i = list_count_before(&follower->blocks, &offset, is_before);
    struct followed_block *block = i < follower->blocks.count ? &follower->blocks.at[i] : NULL;
    return block && block->offset == offset && block->type == BLOCK_THREAD ? block : NULL;
}

static bool belongs_to_thread(uint8_t type)
{
    return type == BLOCK_SAMPLES || type == BLOCK_CALLS || type == BLOCK_CREDIT ||
           type == BLOCK_LATEST_SAMPLES;
}

static void add_block(struct follower *follower, struct block_head head)
{
    struct followed_block block = { (uint32_t)follower->scanned, head.block.size,
                                    .type = head.block.type };
    if (block.type == BLOCK_STACK_NODES)
        *list_add(&follower->node_blocks) = (struct node_block){ block.offset, head.thread };
    if (block.type == BLOCK_FUNCTION || block.type == BLOCK_STACK_NODES ||
        block.type == BLOCK_WAITS)
        return;
    if (belongs_to_thread(block.type)) {
        struct followed_block *thread = thread_at(follower, head.thread);
        if (!thread)
            return;
        block.thread = head.thread;
        thread->last_samples = block.type == BLOCK_SAMPLES ? block.offset : thread->last_samples;
        thread->last_calls = block.type == BLOCK_CALLS ? block.offset : thread->last_calls;
        thread->has_ring |= block.type == BLOCK_LATEST_SAMPLES;
    }
    *list_add(&follower->blocks) = block;
}

/* A block that was claimed just now may not say what it is yet, so the scan stops there until the
 * next look. Returns false if the file is damaged. */
static bool scan_new_blocks(struct follower *follower, int fd, size_t used)
{
    char bytes[SCAN_BYTES];
    for (size_t start = 0, end = 0; follower->scanned < used;) {
        struct block_head head;
        if (follower->scanned + sizeof head > end) {
            ssize_t got = pread(fd, bytes, sizeof bytes, (off_t)follower->scanned);
            if (got < (ssize_t)sizeof head)
                return false;
            start = follower->scanned;
            end = start + (size_t)got;
        }
        memcpy(&head, bytes + (follower->scanned - start), sizeof head);
        bool is_unwritten =
            !head.block.size || (!head.thread && (belongs_to_thread(head.block.type) ||
                                                  head.block.type == BLOCK_STACK_NODES));
        if (is_unwritten && follower->scanned >= follower->earlier_used)
            break;
        if (head.block.size % RECORD_ALIGNMENT || head.block.size > used - follower->scanned)
            return false;
        if (!is_unwritten)
            add_block(follower, head);
        follower->scanned += head.block.size ? head.block.size : RECORD_ALIGNMENT;
    }
    return true;
}

static bool is_old(const struct follower *follower, const struct followed_block *block)
{
    const struct followed_block *thread =
        block->thread ? thread_at(follower, block->thread) : block;
    return thread->has_ended ||
           (block->type == BLOCK_SAMPLES &&
            (thread->has_ring || block->offset != thread->last_samples)) ||
           (block->type == BLOCK_CALLS && block->offset != thread->last_calls);
}

static void drop_old_blocks(struct follower *follower)
{
    __typeof__(follower->blocks) kept = { 0 };
    list_each (block, follower->blocks)
        if (!is_old(follower, block))
            *list_add(&kept) = *block;
    free(follower->blocks.at);
    follower->blocks = kept;
}

/* Makes an ordinary series of a ring, oldest first, without the slot that is written next. */
static void unroll_ring(struct record_series *ring)
{
    size_t start = ring->block.fields_size, item = ring->item_size;
    ring->block.type = BLOCK_SAMPLES;
    if (!item || start > ring->block.size || item > ring->block.size - start)
        return;
    size_t slots = (ring->block.size - start) / item;
    if (ring->count < slots)
        return;
    char *items = (char *)ring + start, *copy = must_exist(malloc(slots * item));
    memcpy(copy, items, slots * item);
    for (size_t i = 0; i + 1 < slots; i++)
        memcpy(items + i * item, copy + (ring->count + 1 + i) % slots * item, item);
    ring->count = (uint32_t)slots - 1;
    free(copy);
}

static void adapt_copy(const struct follower *follower, struct followed_block *block, char *bytes)
{
    void *copy = bytes + block->copy_offset;
    if (block->type == BLOCK_THREAD)
        block->has_ended = ((const struct record_thread *)copy)->flags & THREAD_ENDED;
    if (!block->thread)
        return;
    const struct followed_block *thread = thread_at(follower, block->thread);
    ((struct block_head *)copy)->thread = thread->copy_offset;
    if (block->type == BLOCK_SAMPLES && thread->has_ring)
        ((struct record_series *)copy)->count = 0;
    else if (block->type == BLOCK_LATEST_SAMPLES)
        unroll_ring(copy);
}

/* Neighbours are read in one call. */
static bool copy_blocks(const struct follower *follower, int fd, char *bytes)
{
    const struct followed_block *blocks = follower->blocks.at;
    for (size_t first = 0, end = 0; first < follower->blocks.count; first = end) {
        size_t size = 0;
        while (end < follower->blocks.count && blocks[end].offset == blocks[first].offset + size)
            size += blocks[end++].size;
        if (pread(fd, bytes + blocks[first].copy_offset, size, blocks[first].offset) !=
            (ssize_t)size)
            return false;
    }
    list_each (block, follower->blocks)
        adapt_copy(follower, block, bytes);
    return true;
}

static const char *parse_copy(struct follower *follower, int fd, size_t header_size,
                              struct recording *recording)
{
    size_t size = header_size;
    list_each (block, follower->blocks) {
        block->copy_offset = (uint32_t)size;
        size += block->size;
    }
    char *bytes = must_exist(malloc(size));
    if (!copy_blocks(follower, fd, bytes) ||
        pread(fd, bytes, header_size, 0) != (ssize_t)header_size) {
        free(bytes);
        return "it is truncated";
    }
    struct record_header *header = (void *)bytes;
    header->used = size;
    header->checksum = 0;
    return parse_recording(bytes, size, 0, recording);
}

/* It has no kind if it cannot be read. */
static struct stack_node read_node(const struct follower *follower, int fd, uint32_t number)
{
    const struct node_block *holder = NULL;
    struct record_stack_nodes block;
    struct record_stack_node raw;
    list_each (other, follower->node_blocks)
        if (other->first <= number && (!holder || other->first > holder->first))
            holder = other;
    if (!holder || pread(fd, &block, sizeof block, holder->offset) != sizeof block)
        return (struct stack_node){ 0 };
    size_t at = block.block.fields_size + (size_t)(number - block.first) * block.item_size;
    if (at + sizeof raw > block.block.size ||
        pread(fd, &raw, sizeof raw, (off_t)(holder->offset + at)) != sizeof raw)
        return (struct stack_node){ 0 };
    return decode_stack_node((struct stored){ (const char *)&raw, sizeof raw, sizeof raw });
}

static struct stack_node node_of(struct follower *follower, int fd, uint32_t number)
{
    uint32_t known = pair_map_get(&follower->node_numbers, number, 0);
    struct stack_node node =
        known ? follower->nodes.at[known - 1] : read_node(follower, fd, number);
    if (!known && node.kind) {
        *list_add(&follower->nodes) = node;
        pair_map_put(&follower->node_numbers, number, 0, (uint32_t)follower->nodes.count);
    }
    return node;
}

/* Adds the stack's inner frames to the recording's tree, and returns its number there. */
static uint32_t add_stack(struct follower *follower, int fd, struct recording *recording,
                          uint32_t number)
{
    struct stack_node chain[PYTHON_FRAMES];
    size_t depth = 0, most = recording->python_functions.count ? PYTHON_FRAMES : NATIVE_FRAMES;
    for (; number && depth < most; number = chain[depth++].parent)
        chain[depth] = node_of(follower, fd, number);
    if (depth && !recording->stack_nodes.count)
        (void)list_add(&recording->stack_nodes);
    for (number = 0; depth--; number = (uint32_t)recording->stack_nodes.count - 1) {
        chain[depth].parent = number;
        *list_add(&recording->stack_nodes) = chain[depth];
    }
    return number;
}

/* Gives the recording a tree of its open waits, and in Python of some of its latest samples. */
static void add_stacks(struct follower *follower, int fd, struct recording *recording)
{
    list_each (log, recording->threads) {
        struct recorded_wait *wait = &log->totals.open_wait;
        size_t later = log->samples.count;
        wait->stack = wait->start_ns ? add_stack(follower, fd, recording, wait->stack) : 0;
        list_each (sample, log->samples)
            sample->stack = --later < FOLLOWED_STACKS && recording->python_functions.count
                                ? add_stack(follower, fd, recording, sample->stack)
                                : 0;
    }
}

static const char *look_into(struct follower *follower, int fd, struct recording *recording)
{
    struct record_header header = { 0 };
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    ssize_t got = pread(fd, &header, SHORTEST_HEADER_BYTES, 0);
    const char *problem =
        got < 0 ? strerror(errno)
                : parse_header(&header, got < SHORTEST_HEADER_BYTES ? (size_t)got : SIZE_MAX);
    if (problem)
        return problem;

    size_t used = header.used & ~RECORD_CLOSED;
    bool is_first = !follower->earlier_used;
    follower->scanned = follower->scanned ? follower->scanned : header.header_size;
    if (!scan_new_blocks(follower, fd, used))
        return "its contents are corrupt";
    follower->earlier_used = used;
    if (is_first && header.start.ns < follower->since_ns)
        drop_old_blocks(follower);
    problem = parse_copy(follower, fd, header.header_size, recording);
    if (!problem)
        add_stacks(follower, fd, recording);
    recording->owner = status.st_uid;
    drop_old_blocks(follower);
    return problem;
}

const char *follower_look(struct follower *follower, struct recording *recording)
{
    *recording = (struct recording){ 0 };
    int fd = open(follower->path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return strerror(errno);
    const char *problem = look_into(follower, fd, recording);
    close(fd);
    return problem;
}
