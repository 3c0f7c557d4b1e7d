#include "symbols/known_functions.h"

#include "shared/ascii.h"
#include "shared/hash.h"

#include <string.h>

static bool starts_by(const void *function, const void *address)
{
    return (*(struct function *const *)function)->start <= *(const uint64_t *)address;
}

static bool is_better(const struct function *a, const struct function *b)
{
    return a->has_symbol != b->has_symbol ? a->has_symbol : a->end - a->start < b->end - b->start;
}

struct function *known_functions_at(const struct known_functions *known, uint64_t address)
{
    struct function *best = NULL;
    for (size_t i = list_count_before(&known->all, &address, starts_by);
         i-- && address - known->all.at[i]->start < known->longest;)
        if (address < known->all.at[i]->end && (!best || is_better(known->all.at[i], best)))
            best = known->all.at[i];
    return best;
}

struct function *known_functions_like(const struct known_functions *known,
                                      const struct function *key)
{
    for (size_t i = list_count_before(&known->all, &key->start, starts_by);
         i-- && known->all.at[i]->start == key->start;)
        if (known->all.at[i]->end == key->end && known->all.at[i]->has_symbol == key->has_symbol)
            return known->all.at[i];
    return NULL;
}

struct function *known_functions_add(struct known_functions *known, struct function function)
{
    size_t place = list_count_before(&known->all, &function.start, starts_by);
    struct function *added = allocate(1, sizeof *added);
    *added = function;
    (void)list_add(&known->all);
    for (size_t i = known->all.count - 1; i > place; i--)
        known->all.at[i] = known->all.at[i - 1];
    if (function.end - function.start > known->longest)
        known->longest = function.end - function.start;
    return known->all.at[place] = added;
}

void known_functions_note(struct known_functions *known, code_symbols *list,
                          struct code_symbol symbol)
{
    uint64_t rest = hash_add(hash_add((uintptr_t)list, symbol.size),
                             ascii_hash(ASCII_HASH_START, symbol.name, strlen(symbol.name)));
    uint32_t number;
    if (!pair_map_number(&known->noted, symbol.start, rest, &number))
        return;
    symbol.name = text_pool_add(&known->texts, symbol.name);
    *list_add(list) = symbol;
}

const struct source_place *known_functions_place(const struct known_functions *known,
                                                 uint64_t address)
{
    uint32_t number = pair_map_get(&known->place_numbers, address, 0);
    return number ? known->places.at[number - 1] : NULL;
}

const struct source_place *known_functions_set_place(struct known_functions *known,
                                                     struct source_place place)
{
    uint32_t number;
    if (pair_map_number(&known->place_numbers, place.address, 0, &number))
        *list_add(&known->places) = allocate(1, sizeof place);
    struct source_place *kept = known->places.at[number - 1];
    free(kept->frames.at);
    *kept = place;
    return kept;
}

void known_functions_free(struct known_functions *known)
{
    list_each (function, known->all) {
        free((*function)->name);
        free((*function)->whole_name);
        free((*function)->display_name);
        free((*function)->code);
        free(*function);
    }
    list_each (place, known->places) {
        free((*place)->frames.at);
        free(*place);
    }
    free(known->places.at);
    pair_map_free(&known->place_numbers);
    pair_map_free(&known->noted);
    text_pool_free(&known->texts);
    free(known->all.at);
    free(known->recorded.at);
    free(known->counted.at);
    free(known->path);
    free(known->build);
    free(known);
}
