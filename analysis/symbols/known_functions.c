#include "symbols/known_functions.h"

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

void known_functions_free(struct known_functions *known)
{
    list_each (function, known->all) {
        free((*function)->name);
        free((*function)->whole_name);
        free((*function)->display_name);
        free((*function)->file);
        free(*function);
    }
    list_each (symbol, known->recorded)
        free((char *)symbol->name);
    free(known->all.at);
    free(known->recorded.at);
    free(known->counted.at);
    free(known->path);
    free(known->build);
    free(known);
}
