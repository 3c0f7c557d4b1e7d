/* A hash table from two numbers to a third. A zeroed one is empty. */
#ifndef TACHO_UTIL_PAIR_MAP_H
#define TACHO_UTIL_PAIR_MAP_H

#include "util/list.h"

#include <stdbool.h>
#include <stdint.h>

struct pair_map {
    struct pair_entry *entries;
    size_t count, capacity;
};

/* 0 if the pair has no value. */
uint32_t pair_map_get(const struct pair_map *map, uint64_t first, uint64_t second);

/* For a pair that has none yet. The value must not be 0. */
void pair_map_put(struct pair_map *map, uint64_t first, uint64_t second, uint32_t value);

/* For a map that numbers its pairs from 1, as they come. True if the pair got its number only now.
 */
bool pair_map_number(struct pair_map *map, uint64_t first, uint64_t second, uint32_t *number);

void pair_map_free(struct pair_map *map);

/* The same for a sum. */
struct pair_sums {
    struct pair_map numbers;
    LIST(double) sums;
};

/* Returns the pair's sum so far. */
double pair_sums_add(struct pair_sums *sums, uint64_t first, uint64_t second, double amount);
void pair_sums_free(struct pair_sums *sums);

#endif
