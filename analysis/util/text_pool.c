#include "util/text_pool.h"

#include "util/strings.h"

#include <string.h>

const char *text_pool_add(struct text_pool *pool, const char *text)
{
    if (!text)
        return NULL;
    uint64_t hash = string_hash(text);
    for (uint32_t earlier = 0, number;; earlier++) {
        if (pair_map_number(&pool->numbers, earlier, hash, &number))
            return *list_add(&pool->texts) = string_copy(text);
        if (!strcmp(pool->texts.at[number - 1], text))
            return pool->texts.at[number - 1];
    }
}

const char *text_pool_take(struct text_pool *pool, char *text)
{
    const char *kept = text_pool_add(pool, text);
    free(text);
    return kept;
}

void text_pool_free(struct text_pool *pool)
{
    list_each (text, pool->texts)
        free(*text);
    free(pool->texts.at);
    pair_map_free(&pool->numbers);
    *pool = (struct text_pool){ 0 };
}
