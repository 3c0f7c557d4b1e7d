/* Functions that we would otherwise import at a version that an older glibc lacks, or that musl
 * lacks. Being hidden, these serve libtacho.so alone. */
#include "loader/loaded_symbols.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/auxv.h>

/* These moved from libdl to libc in glibc 2.34. They serve namespace.c, which loads libdl first. */
#define LOADED(name) ((__typeof__(name) *)loaded_symbol(#name))

void *dlmopen(Lmid_t namespace, const char *file, int mode)
{
    return LOADED(dlmopen)(namespace, file, mode);
}

void *dlsym(void *restrict handle, const char *restrict name)
{
    return LOADED(dlsym)(handle, name);
}

int dlinfo(void *restrict handle, int request, void *restrict answer)
{
    return LOADED(dlinfo)(handle, request, answer);
}

int dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
    return LOADED(dladdr1)(address, info, extra, flags);
}

char *dlerror(void)
{
    return LOADED(dlerror)();
}

/* From glibc 2.38, the headers give strtol this name, for a version that also reads "0b". */
long __isoc23_strtol(const char *text, char **end, int base);
long classic_strtol(const char *text, char **end, int base) __asm__("strtol");

long __isoc23_strtol(const char *text, char **end, int base)
{
    return classic_strtol(text, end, base);
}

/* The demanglers call these, where libiberty was built with _FORTIFY_SOURCE. */
int __sprintf_chk(char *text, int flag, size_t size, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
int __snprintf_chk(char *text, size_t most, int flag, size_t size, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

int __snprintf_chk(char *text, size_t most, int flag, size_t size, const char *format, ...)
{
    va_list arguments;
    (void)flag;
    va_start(arguments, format);
    int length = vsnprintf(text, most < size ? most : size, format, arguments);
    va_end(arguments);
    return length;
}

int __sprintf_chk(char *text, int flag, size_t size, const char *format, ...)
{
    va_list arguments;
    (void)flag;
    va_start(arguments, format);
    int length = vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return length;
}

#ifdef __aarch64__
/* libgcc's atomics call this from a constructor. They are linked after link-time optimisation. */
unsigned long __getauxval(unsigned long type);

__attribute__((used)) unsigned long __getauxval(unsigned long type)
{
    return getauxval(type);
}

/* Importing the stack protector's canary would make glibc's loader a needed library. Ours is set by
 * relocation, before any of our code runs, and is as random as our address. */
__attribute__((used)) const void *const stack_guard __asm__("__stack_chk_guard") = &stack_guard;
#endif
