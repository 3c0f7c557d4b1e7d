/* Keeps each text once, so that equal texts are equal pointers. A zeroed one is empty. */
#ifndef TACHO_UTIL_TEXT_POOL_H
#define TACHO_UTIL_TEXT_POOL_H

#include "util/list.h"
#include "util/pair_map.h"

struct text_pool {
    LIST(char *) texts;
    struct pair_map numbers; /* by a text's hash, and how many others had that before */
};

/* The pool's own copy; NULL for NULL. */
const char *text_pool_add(struct text_pool *pool, const char *text);

/* The same, and frees the text. */
const char *text_pool_take(struct text_pool *pool, char *text);

void text_pool_free(struct text_pool *pool);

#endif
