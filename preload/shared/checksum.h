/* The checksum of a finished record. It finds accidents, not forgeries. */
#ifndef TACHO_SHARED_CHECKSUM_H
#define TACHO_SHARED_CHECKSUM_H

#include "shared/record.h"

/* Over the first `bytes` of the file, leaving out the field that holds it. Never 0. */
static inline uint64_t record_checksum(const struct record_header *file, size_t bytes)
{
    typedef uint64_t __attribute__((may_alias)) word;
    const size_t own = offsetof(struct record_header, checksum) / sizeof(word);
    uint64_t sum = 0;
    for (size_t i = 0; i < bytes / sizeof(word); i++) {
        sum = (sum ^ (i == own ? 0 : ((const word *)file)[i])) * UINT64_C(0x9e3779b97f4a7c15);
        sum = (sum << 29 | sum >> 35) + 1;
    }
    return sum ? sum : 1;
}

#endif
