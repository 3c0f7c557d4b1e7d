/* Functions that glibc 2.17 lacks, for hosts that also run there. As in a portable program, each
 * is NULL if nothing defines it. */
#ifndef TESTS_NEWER_LIBC_H
#define TESTS_NEWER_LIBC_H

#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_execveat
#define SYS_execveat 322
#endif
#ifndef SYS_pkey_mprotect
#define SYS_pkey_mprotect 329
#define SYS_pkey_alloc 330
#endif
#ifndef SYS_rseq
#define SYS_rseq 334
#endif

/* NOLINTBEGIN(readability-redundant-declaration) */
__attribute__((weak)) pid_t _Fork(void);
__attribute__((weak)) int execveat(int directory, const char *path, char *const arguments[],
                                   char *const environment[], int flags);
__attribute__((weak)) int close_range(unsigned first, unsigned last, int flags);
__attribute__((weak)) void closefrom(int lowest);
__attribute__((weak)) int pkey_mprotect(void *start, size_t bytes, int protection, int key);
/* NOLINTEND(readability-redundant-declaration) */

static inline int close_range_somehow(unsigned first, unsigned last)
{
    return close_range ? close_range(first, last, 0)
                       : (int)syscall(SYS_close_range, first, last, 0);
}

#endif
