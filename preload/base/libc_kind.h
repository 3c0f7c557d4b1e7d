/* Whether the program has glibc or musl.
 *
 * LD_PRELOAD reaches musl programs too, and their loader refuses to start one if libtacho.so needs
 * a symbol or a library that musl lacks. Nothing is recorded there: the wrappers pass calls on. */
#ifndef TACHO_BASE_LIBC_KIND_H
#define TACHO_BASE_LIBC_KIND_H

#include <link.h>
#include <stdbool.h>

/* Marks an import that musl lacks, in every file that uses it. A weak import also keeps glibc's
 * loader off the list of needed libraries. In an executable, the linker could make it NULL. */
#ifdef IN_EXECUTABLE
#define GLIBC_ONLY
#else
#define GLIBC_ONLY __attribute__((weak))
#endif

/* NOLINTNEXTLINE(readability-redundant-declaration): link.h does not make it weak */
extern GLIBC_ONLY struct r_debug _r_debug;
extern __attribute__((weak)) const struct r_debug *_dl_debug_addr;

static inline bool libc_is_musl(void)
{
    return &_dl_debug_addr;
}

/* What either loader tells debuggers, which includes its list of modules. */
static inline const struct r_debug *loader_state(void)
{
    return libc_is_musl() ? _dl_debug_addr : &_r_debug;
}

#endif
