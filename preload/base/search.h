/* Binary search that is safe in a signal handler, and finds the item at or before a key. */
#ifndef TACHO_BASE_SEARCH_H
#define TACHO_BASE_SEARCH_H

#include <stdint.h>

/* How many of a table's items, which are in order of key_of, have a key of at most this. */
static inline unsigned count_up_to(uintptr_t key, const void *table, unsigned count,
                                   uintptr_t (*key_of)(const void *table, unsigned index))
{
    unsigned low = 0, high = count;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (key_of(table, middle) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
