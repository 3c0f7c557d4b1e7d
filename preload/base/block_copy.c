/* Compilers call these for structure copies. The C library's versions use vector registers,
 * which the hooks do not save, and may be intercepted by a sanitizer that cannot be entered
 * from our signal handler. Being hidden, these serve libtacho.so alone. */
#include <stddef.h>
#include <stdint.h>

void *private_memcpy(void *to, const void *from, size_t bytes) __asm__("memcpy");
void *private_memset(void *to, int value, size_t bytes) __asm__("memset");

typedef uint64_t __attribute__((aligned(1), may_alias)) word;

/* volatile keeps each loop from being turned back into a call to itself. */

__attribute__((used)) void *private_memcpy(void *to, const void *from, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(word); i++)
        ((volatile word *)to)[i] = ((const word *)from)[i];
    for (size_t i = bytes - bytes % sizeof(word); i < bytes; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

__attribute__((used)) void *private_memset(void *to, int value, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(word); i++)
        ((volatile word *)to)[i] = (uint8_t)value * (UINT64_MAX / UINT8_MAX);
    for (size_t i = bytes - bytes % sizeof(word); i < bytes; i++)
        ((volatile char *)to)[i] = (char)value;
    return to;
}
