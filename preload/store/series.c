#include "store/series.h"

#include "store/store.h"

enum {
    FIRST_CHUNK_ITEMS = 4, /* short processes leave little behind */
    MAX_CHUNK_ITEMS = 64,
    PLANNED_LEVELS = 20, /* each lasts twice as long as the one before */
    SPARE_LEVELS = 6,    /* the space that is left always has room for this many more */
    MIN_LEVEL_ITEMS = 4,
    MAX_LEVEL_ITEMS = 4096,
    MAX_LEVEL = 30,
    LATEST_ITEMS = 16,
};

void *series_next(struct series *series, enum block_type type, uint32_t thread, size_t item_bytes)
{
    if (!series->chunk || series->chunk->count >= series->room) {
        uint32_t room = series->room ? 2 * series->room : FIRST_CHUNK_ITEMS;
        uint32_t most = series->level_items ? series->level_items : MAX_CHUNK_ITEMS;
        most = most < MAX_CHUNK_ITEMS ? most : MAX_CHUNK_ITEMS;
        room = room < most ? room : most;
        struct record_series *chunk = store_claim(type, sizeof *chunk + room * item_bytes);
        if (!chunk)
            return NULL;
        chunk->thread = thread;
        record_describe_items(chunk, item_bytes);
        series->chunk = chunk;
        series->room = room;
    }
    return (char *)series->chunk->items + series->chunk->count * item_bytes;
}

static size_t used_bytes(void)
{
    return __atomic_load_n(&store_header()->used, __ATOMIC_RELAXED) & ~RECORD_CLOSED;
}

static size_t level_bytes(void)
{
    size_t budget = store_series_budget(), used = used_bytes();
    size_t planned = budget / PLANNED_LEVELS;
    size_t affordable = used < budget ? (budget - used) / SPARE_LEVELS : 0;
    return planned < affordable ? planned : affordable;
}

void series_commit(struct series *series, size_t item_bytes, unsigned writers)
{
    /* A thread's samples, the larger items, set the pace for its other series too. */
    size_t pair_bytes = item_bytes > sizeof(struct record_call)
                            ? item_bytes + sizeof(struct record_call)
                            : sizeof(struct record_sample) + record_reading_bytes(8) + item_bytes;
    size_t share = level_bytes() / (writers ? writers : 1) / pair_bytes;
    share = share < MIN_LEVEL_ITEMS ? MIN_LEVEL_ITEMS : share;
    share = share > MAX_LEVEL_ITEMS ? MAX_LEVEL_ITEMS : share;

    series->level_items = (uint32_t)share;
    __atomic_store_n(&series->chunk->count, series->chunk->count + 1, __ATOMIC_RELEASE);
    if (++series->in_level >= share && series->level < MAX_LEVEL) {
        series->in_level = 0;
        series->level++;
    }
}

void *series_next_latest(struct series *series, uint32_t thread, size_t item_bytes)
{
    if (!series->latest) {
        size_t bytes = sizeof *series->latest + LATEST_ITEMS * item_bytes;
        if (used_bytes() + bytes > store_series_budget())
            return NULL;
        series->latest = store_claim(BLOCK_LATEST_SAMPLES, bytes);
        if (!series->latest)
            return NULL;
        series->latest->thread = thread;
        record_describe_items(series->latest, item_bytes);
    }
    return (char *)series->latest->items + series->latest->count % LATEST_ITEMS * item_bytes;
}

void series_commit_latest(struct series *series)
{
    __atomic_store_n(&series->latest->count, series->latest->count + 1, __ATOMIC_RELEASE);
}
