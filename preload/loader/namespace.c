#include "loader/namespace.h"

#include "base/global_lock.h"
#include "base/own_memory.h"
#include "base/shadow_stack.h"
#include "base/startup.h"
#include "base/syscall.h"
#include "base/text.h"
#include "loader/libc.h"
#include "loader/module.h"
#include "loader/second_libpthread.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <malloc.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { LEAST_ADDRESS_SPACE = 128 << 20, KEPT_HEAP_BYTES = 1 << 20 };

static void *second_libc;
static Lmid_t namespace;
static int (*second_fnmatch)(const char *, const char *, int);

/* The second C library is not told when a thread starts or ends, so a new thread would lack its
 * <ctype.h> tables and an old one would leak its malloc cache. Instead there is one set of its
 * thread-local variables, lent to whoever holds the global lock. */
static bool share_libc_storage(void *libc)
{
    struct tls_index index = { 0, 0 };
    struct module module;
    void *(*address_of)(const struct tls_index *) = dlsym(libc, "__tls_get_addr");
    if (!address_of || dlinfo(libc, RTLD_DI_TLS_MODID, &index.module) ||
        !module_of_library(libc, &module))
        return false;
    struct span image = module_segment(&module, PT_TLS);
    return global_lock_lend_storage(address_of(&index), image.end - image.start);
}

static bool open_namespace(void)
{
    char path[PATH_MAX];
    if (second_libc)
        return true;
    libc_path_of(LIBC_SO, path);
    void *libc = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    if (!libc || dlinfo(libc, RTLD_DI_LMID, &namespace) ||
        (libc_has_parts() && !second_libpthread_load(namespace)))
        return false;
    char ***environment = dlsym(libc, "environ");
    int (*set_malloc_option)(int, int) = dlsym(libc, "mallopt");
    second_fnmatch = dlsym(libc, "fnmatch");
    if (!environment || !set_malloc_option || !second_fnmatch || !share_libc_storage(libc))
        return false;
    *environment = startup_environment();
    /* An arena per thread would take 64 MB of address space each. */
    set_malloc_option(M_ARENA_MAX, 1);
    /* An event set is just over the size at which each would be mapped and unmapped afresh. */
    set_malloc_option(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES);
    set_malloc_option(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    second_libc = libc;
    return true;
}

bool namespace_load(struct isolated_library *library, const char *file, const char *const *names,
                    void *pointers)
{
    if (library->handle || library->failure[0])
        return library->handle;
    /* PAPI would take much of what the program has, and crashes when memory runs out. */
    if (sys_limit(RLIMIT_AS) < LEAST_ADDRESS_SPACE) {
        text_append(library->failure, sizeof library->failure,
                    "ulimit -v is under 128 MB; raise it");
        return false;
    }
    /* The C library is the program's own file, and so is marked as fit for a shadow stack. */
    if (!text_is(file, LIBC_SO) && shadow_stack_is_permissive()) {
        text_append(library->failure, sizeof library->failure,
                    "loading it could turn off the program's shadow stack; take "
                    "glibc.cpu.x86_shstk=permissive out of GLIBC_TUNABLES");
        return false;
    }
    if (!libc_load_part(LIBDL_SO, "dlmopen", RTLD_LOCAL)) {
        text_append(library->failure, sizeof library->failure, LIBDL_SO " could not be loaded");
        return false;
    }
    void *handle = open_namespace() ? dlmopen(namespace, file, RTLD_NOW) : NULL;
    for (void **pointer = pointers; handle && *names; names++, pointer++) {
        *pointer = dlsym(handle, *names);
        if (!*pointer)
            handle = NULL;
    }
    if (!handle) {
        const char *reason = dlerror();
        text_append(library->failure, sizeof library->failure,
                    reason ? reason : "a second C library could not be set up");
        dlerror(); /* a second call frees the message */
    }
    if (second_libc)
        own_memory_add_namespace(second_libc);
    library->handle = handle;
    return handle;
}

void *namespace_symbol(const struct isolated_library *library, const char *name)
{
    void *symbol = dlsym(library->handle, name);
    while (!symbol && dlerror())
        continue;
    return symbol;
}

const char *namespace_prepare_globs(void)
{
    static struct isolated_library libc;
    return namespace_load(&libc, LIBC_SO, (const char *[]){ NULL }, NULL) ? NULL : libc.failure;
}

bool namespace_glob_matches(const char *glob, const char *text)
{
    return !second_fnmatch(glob, text, 0);
}

static bool redirect_in(const struct link_map *map, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag,
                        const char *name, void (*replacement)(void))
{
    const ElfW(Rela) *relocations = (const ElfW(Rela) *)module_dynamic_entry(map->l_ld, table_tag);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)module_dynamic_entry(map->l_ld, DT_SYMTAB);
    const char *strings = (const char *)module_dynamic_entry(map->l_ld, DT_STRTAB);
    size_t count = module_dynamic_entry(map->l_ld, size_tag) / sizeof *relocations;
    uintptr_t page = getauxval(AT_PAGESZ);
    bool done = false;

    /* Those that name no symbol come first, and libpfm has tens of thousands. */
    size_t first = table_tag == DT_RELA ? module_dynamic_entry(map->l_ld, DT_RELACOUNT) : 0;
    for (size_t i = first; relocations && symbols && strings && i < count; i++) {
        size_t symbol = ELF64_R_SYM(relocations[i].r_info);
        uintptr_t slot = map->l_addr + relocations[i].r_offset;
        if (!symbol || strcmp(strings + symbols[symbol].st_name, name) != 0)
            continue;
        if (memory_protect(slot & -page, page, PROT_READ | PROT_WRITE))
            return false;
        *(void (**)(void))slot = replacement;
        done = true;
    }
    return done;
}

bool namespace_redirect(const struct isolated_library *library, const char *name,
                        void (*replacement)(void))
{
    struct link_map *map;
    if (dlinfo(library->handle, RTLD_DI_LINKMAP, &map))
        return false;
    bool in_plt = redirect_in(map, DT_JMPREL, DT_PLTRELSZ, name, replacement);
    return redirect_in(map, DT_RELA, DT_RELASZ, name, replacement) || in_plt;
}
