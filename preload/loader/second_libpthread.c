#include "loader/second_libpthread.h"

#include "base/signals.h"
#include "loader/libc.h"
#include "loader/loaded_symbols.h"
#include "loader/module.h"

#include <gnu/lib-names.h>
#include <pthread.h>

enum { FIRST_LIBC_SIGNAL = 32, LIBC_SIGNALS = 2, THREAD_HEAD_BYTES = 1024, MAX_WORDS = 1024 };

/* The layout of glibc's structures is private, so we look for what points into the new library. */
struct saved_words {
    uintptr_t *at;
    size_t count;
    uintptr_t values[MAX_WORDS];
};

static bool save(struct saved_words *saved, struct span span)
{
    saved->at = (uintptr_t *)span.start;
    saved->count = (span.end - span.start) / sizeof *saved->at;
    if (!saved->count || saved->count > MAX_WORDS)
        return false;
    __builtin_memcpy(saved->values, saved->at, saved->count * sizeof *saved->at);
    return true;
}

static void restore_pointers_into(struct span library, const struct saved_words *saved)
{
    for (size_t i = 0; i < saved->count; i++)
        if (span_has(library, saved->at[i]))
            saved->at[i] = saved->values[i];
}

static struct span loader_state(void)
{
    const struct link_map *loader = loaded_symbol_owner("_rtld_global");
    return loader ? loaded_symbol_in(loader, "_rtld_global") : (struct span){ 0, 0 };
}

bool second_libpthread_load(Lmid_t namespace)
{
    struct saved_words loader, thread;
    uintptr_t self = (uintptr_t)pthread_self();
    struct kernel_action actions[LIBC_SIGNALS];
    struct module module;
    char path[PATH_MAX];

    if (!save(&loader, loader_state()) ||
        !save(&thread, (struct span){ self, self + THREAD_HEAD_BYTES }))
        return false;
    for (int i = 0; i < LIBC_SIGNALS; i++)
        actions[i] = signal_swap_action(FIRST_LIBC_SIGNAL + i, NULL);
    uint64_t mask = signals_block_all();

    libc_path_of(LIBPTHREAD_SO, path);
    const struct link_map *library = dlmopen(namespace, path, RTLD_NOW);
    bool loaded = library && module_of_library(library, &module);
    if (loaded) {
        restore_pointers_into(module_extent(&module), &loader);
        restore_pointers_into(module_extent(&module), &thread);
    }
    for (int i = 0; i < LIBC_SIGNALS; i++)
        signal_swap_action(FIRST_LIBC_SIGNAL + i, &actions[i]);
    signals_restore(mask);
    return loaded;
}
