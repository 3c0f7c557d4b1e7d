#include "loader/libc.h"

#include "base/own_memory.h"
#include "base/text.h"
#include "loader/loaded_symbols.h"

#include <dlfcn.h>
#include <unistd.h>

/* The first call comes at the start, when it is safe to walk the loader's list. */
static const struct link_map *libc_map(void)
{
    static const struct link_map *_Atomic map;
    if (!map)
        map = loaded_symbol_owner("gnu_get_libc_release");
    return map;
}

static void *libc_symbol(const char *name)
{
    return (void *)loaded_symbol_in(libc_map(), name).start;
}

/* The dlopen that glibc has for itself, for as long as the public one is in libdl. */
static __typeof__(dlopen) *internal_dlopen(void)
{
    return libc_symbol("__libc_dlopen_mode");
}

bool libc_has_parts(void)
{
    return internal_dlopen();
}

void libc_path_of(const char *file, char path[PATH_MAX])
{
    const char *libc = libc_map()->l_name, *name = text_last_part(libc);
    path[0] = '\0';
    text_append(path, name - libc < PATH_MAX ? (size_t)(name - libc) + 1 : PATH_MAX, libc);
    text_append(path, PATH_MAX, file);
}

bool libc_load_part(const char *file, const char *function, int scope)
{
    enum { AS_DLOPEN_DOES = INT_MIN };
    char path[PATH_MAX];
    if (!libc_has_parts() || loaded_symbol(function))
        return true;
    /* Before the C library has set environ, this would initialise it with no environment. */
    if (!environ)
        return false;
    libc_path_of(file, path);
    const struct link_map *part = internal_dlopen()(path, RTLD_NOW | scope | AS_DLOPEN_DOES);
    if (!part)
        return false;
    own_memory_add_library(part);
    /* glibc 2.17 trusts libdl outside the system's directories only if it was asked for by name. */
    return internal_dlopen()(file, RTLD_NOW | AS_DLOPEN_DOES) && loaded_symbol(function);
}

const char *libc_error_text(int error)
{
    /* glibc 2.32 replaced the table by the function. */
    const char *(*describe)(int) = libc_symbol("strerrordesc_np");
    const char *const *table = libc_symbol("sys_errlist");
    const int *count = libc_symbol("sys_nerr");
    const char *text = describe                                         ? describe(error)
                       : table && count && error >= 0 && error < *count ? table[error]
                                                                        : NULL;
    return text ? text : "Unknown error";
}
