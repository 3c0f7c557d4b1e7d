/* Letters, digits and hashes of text that do not follow the profiled program's locale. */
#ifndef TACHO_SHARED_ASCII_H
#define TACHO_SHARED_ASCII_H

#include <stddef.h>
#include <stdint.h>

#define ASCII_HASH_START UINT32_C(2166136261)

static inline char ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline char ascii_upper(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

/* Takes one more digit, in lower case, into a number. */
static inline uint64_t ascii_add_hexadecimal(uint64_t number, char digit)
{
    return 16 * number + (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

/* FNV-1a: takes more text into a hash. */
static inline uint32_t ascii_hash(uint32_t hash, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    return hash;
}

#endif
