#include "base/toolbox.h"

#include "base/libc.h"
#include "base/lock.h"
#include "base/module.h"
#include "base/own_memory.h"
#include "base/second_libpthread.h"
#include "base/shadow_stack.h"
#include "base/startup.h"
#include "base/syscall.h"
#include "base/text.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <malloc.h>
#include <sys/resource.h>

enum {
    PATIENCE_MS = 10000,
    FORK_PATIENCE_MS = 250,
    LEAST_ADDRESS_SPACE = 128 << 20,
    KEPT_HEAP_BYTES = 1 << 20
};

static struct lock lock;
static bool abandoned;
static void *second_libc;
static Lmid_t namespace;
static int (*second_fnmatch)(const char *, const char *, int);

/* The second C library is not told when a thread starts or ends, so a new thread would lack its
 * <ctype.h> tables and an old one would leak its malloc cache. Instead there is one set of its
 * thread-local variables, lent to whoever holds the lock. */
static struct {
    uintptr_t offset; /* from the thread pointer */
    size_t bytes;
    bool is_lent;
    char contents[512];
} storage;

static bool find_libc_storage(void *libc)
{
    struct tls_index index = { 0, 0 };
    struct module module;
    void *(*address_of)(const struct tls_index *) = dlsym(libc, "__tls_get_addr");
    if (!address_of || dlinfo(libc, RTLD_DI_TLS_MODID, &index.module) ||
        !module_of_library(libc, &module))
        return false;
    struct span image = module_segment(&module, PT_TLS);
    const char *own = address_of(&index);
    storage.offset = (uintptr_t)own - (uintptr_t)__builtin_thread_pointer();
    storage.bytes = image.end - image.start;
    if (storage.bytes > sizeof storage.contents)
        return false;
    __builtin_memcpy(storage.contents, own, storage.bytes);
    return true;
}

static void exchange_libc_storage(void)
{
    char *own = (char *)((uintptr_t)__builtin_thread_pointer() + storage.offset);
    for (size_t i = 0; i < storage.bytes; i++) {
        char held = own[i];
        own[i] = storage.contents[i];
        storage.contents[i] = held;
    }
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
    if (!environment || !set_malloc_option || !find_libc_storage(libc) || !second_fnmatch)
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

bool toolbox_load(struct tool *tool, const char *file, const char *const *names, void *pointers)
{
    if (tool->handle || tool->failure[0])
        return tool->handle;
    /* The tools would take much of what the program has, and PAPI crashes when memory runs out. */
    if (sys_limit(RLIMIT_AS) < LEAST_ADDRESS_SPACE) {
        text_append(tool->failure, sizeof tool->failure, "ulimit -v is under 128 MB; raise it");
        return false;
    }
    /* The C library is the program's own file, and so is marked as fit for a shadow stack. */
    if (!text_is(file, LIBC_SO) && shadow_stack_is_permissive()) {
        text_append(tool->failure, sizeof tool->failure,
                    "loading it could turn off the program's shadow stack; take "
                    "glibc.cpu.x86_shstk=permissive out of GLIBC_TUNABLES");
        return false;
    }
    if (!libc_load_part(LIBDL_SO, "dlmopen", RTLD_LOCAL)) {
        text_append(tool->failure, sizeof tool->failure, LIBDL_SO " could not be loaded");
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
        text_append(tool->failure, sizeof tool->failure,
                    reason ? reason : "a second C library could not be set up");
        dlerror(); /* a second call frees the message */
    }
    if (second_libc)
        own_memory_add_namespace(second_libc);
    tool->handle = handle;
    return handle;
}

void *toolbox_symbol(const struct tool *tool, const char *name)
{
    void *symbol = dlsym(tool->handle, name);
    while (!symbol && dlerror())
        continue;
    return symbol;
}

const char *toolbox_prepare_globs(void)
{
    static struct tool libc;
    return toolbox_load(&libc, LIBC_SO, (const char *[]){ NULL }, NULL) ? NULL : libc.failure;
}

bool toolbox_glob_matches(const char *glob, const char *text)
{
    return !second_fnmatch(glob, text, 0);
}

bool toolbox_lock(void)
{
    if (abandoned || !lock_within(&lock, PATIENCE_MS))
        return false;
    storage.is_lent = second_libc;
    if (storage.is_lent)
        exchange_libc_storage();
    return true;
}

bool toolbox_lock_to_undo(void)
{
    return lock_within(&lock, PATIENCE_MS);
}

bool toolbox_lock_briefly(void)
{
    return !abandoned && lock_within(&lock, FORK_PATIENCE_MS);
}

bool toolbox_try_lock(void)
{
    return !abandoned && lock_try(&lock);
}

void toolbox_unlock(void)
{
    if (storage.is_lent)
        exchange_libc_storage();
    storage.is_lent = false;
    lock_release(&lock);
}

void toolbox_after_fork(bool locked_by_forking_thread)
{
    abandoned |= !locked_by_forking_thread && !lock_try(&lock);
    storage.is_lent = false;
    lock = (struct lock){ 0 };
}
