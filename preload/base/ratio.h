/* Fixed-point ratios, as the record holds them. The library has no floating point. */
#ifndef TACHO_BASE_RATIO_H
#define TACHO_BASE_RATIO_H

#include "shared/record.h"

enum { RATIO_ONE = 1 << RECORD_RATIO_SHIFT };

/* 0 if the whole is. */
static inline uint64_t ratio_of(uint64_t part, uint64_t whole)
{
    for (; part >> (64 - RECORD_RATIO_SHIFT); part >>= 1)
        whole >>= 1;
    return whole ? (part << RECORD_RATIO_SHIFT) / whole : 0;
}

static inline uint64_t ratio_times(uint64_t ratio, uint64_t amount)
{
    return (uint64_t)((unsigned __int128)amount * ratio >> RECORD_RATIO_SHIFT);
}

#endif
