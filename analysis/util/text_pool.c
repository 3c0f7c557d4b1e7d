#include "util/text_pool.h"

#include "util/list.h"
#include "util/strings.h"

#include <search.h>
#include <string.h>

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *text_pool_add(struct text_pool *pool, const char *text)
{
    if (!text)
        return NULL;
    const char *const *found = tfind(text, &pool->tree, by_text);
    return *(
        found ? found
              : (const char *const *)must_exist(tsearch(string_copy(text), &pool->tree, by_text)));
}

const char *text_pool_take(struct text_pool *pool, char *text)
{
    const char *kept = text_pool_add(pool, text);
    free(text);
    return kept;
}

void text_pool_free(struct text_pool *pool)
{
    tdestroy(pool->tree, free);
    pool->tree = NULL;
}
