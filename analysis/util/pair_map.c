#include "util/pair_map.h"

#include "shared/hash.h"

enum { FIRST_CAPACITY = 256 };

struct pair_entry {
    uint64_t first, second;
    uint32_t value;
};

static struct pair_entry *entry_for(const struct pair_map *map, uint64_t first, uint64_t second)
{
    for (size_t i = hash_add(hash_add(0, first), second);; i++) {
        struct pair_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value || (entry->first == first && entry->second == second))
            return entry;
    }
}

uint32_t pair_map_get(const struct pair_map *map, uint64_t first, uint64_t second)
{
    return map->count ? entry_for(map, first, second)->value : 0;
}

static void grow(struct pair_map *map)
{
    struct pair_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = allocate(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *entry_for(map, old.entries[i].first, old.entries[i].second) = old.entries[i];
    free(old.entries);
}

void pair_map_put(struct pair_map *map, uint64_t first, uint64_t second, uint32_t value)
{
    if (4 * ++map->count > 3 * map->capacity)
        grow(map);
    *entry_for(map, first, second) = (struct pair_entry){ first, second, value };
}

bool pair_map_number(struct pair_map *map, uint64_t first, uint64_t second, uint32_t *number)
{
    *number = pair_map_get(map, first, second);
    if (*number)
        return false;
    pair_map_put(map, first, second, *number = (uint32_t)map->count + 1);
    return true;
}

void pair_map_free(struct pair_map *map)
{
    free(map->entries);
    *map = (struct pair_map){ 0 };
}

double pair_sums_add(struct pair_sums *sums, uint64_t first, uint64_t second, double amount)
{
    uint32_t number;
    if (pair_map_number(&sums->numbers, first, second, &number))
        (void)list_add(&sums->sums);
    return sums->sums.at[number - 1] += amount;
}

void pair_sums_free(struct pair_sums *sums)
{
    pair_map_free(&sums->numbers);
    free(sums->sums.at);
}
