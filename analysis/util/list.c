#include "util/list.h"

#include <stdio.h>
#include <string.h>

void *must_exist(void *allocation)
{
    if (!allocation) {
        fputs("tacho: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocation;
}

void *allocate(size_t count, size_t item_bytes)
{
    return must_exist(calloc(count ? count : 1, item_bytes));
}

void *list_grow(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count == *capacity) {
        *capacity = count ? count * 2 : 1;
        items = must_exist(reallocarray(items, *capacity, item_bytes));
    }
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}

void sort_items(void *items, size_t count, size_t item_bytes,
                int (*compare)(const void *, const void *))
{
    size_t in_order = 1;
    for (const char *item = items; in_order < count && compare(item, item + item_bytes) <= 0;
         item += item_bytes)
        in_order++;
    if (in_order < count)
        qsort(items, count, item_bytes, compare);
}
