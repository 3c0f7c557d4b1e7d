/* A thread's growing list of samples, calls or waits. */
#ifndef TACHO_STORE_SERIES_H
#define TACHO_STORE_SERIES_H

#include "shared/record.h"

/* Zero bytes are an empty series. */
struct series {
    struct record_series *chunk;
    uint32_t room;        /* items that fit in the chunk */
    uint32_t in_level;    /* items written at the present level */
    uint32_t level_items; /* how many a level may have; no chunk is larger */
    uint32_t level;       /* the writer keeps 1 in 2^level of what it could */
    struct record_series *latest;
};

/* Space for the next item, or NULL. It is not in the record until series_commit. */
void *series_next(struct series *series, enum block_type type, uint32_t thread, size_t item_bytes);

/* Raises the level whenever this series has used a level's share of the file, so that what is
 * written is never rewritten and a run of any length is covered to its end. */
void series_commit(struct series *series, size_t item_bytes, unsigned writers);

/* A long run keeps too few samples to show what it is doing now, so the latest also go to a small
 * ring. This gives the slot to overwrite, or NULL. */
void *series_next_latest(struct series *series, uint32_t thread, size_t item_bytes);
void series_commit_latest(struct series *series);

#endif
