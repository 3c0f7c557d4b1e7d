/* A hash of a series of words, of which every bit is as good as any other. */
#ifndef TACHO_SHARED_HASH_H
#define TACHO_SHARED_HASH_H

#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    __extension__ unsigned __int128 product = (hash + golden_ratio) ^ word;
    product *= golden_ratio;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#endif
