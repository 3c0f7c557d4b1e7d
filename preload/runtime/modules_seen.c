#include "runtime/modules_seen.h"

#include "base/syscall.h"
#include "base/text.h"
#include "store/store.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>

enum { MAX_MODULES = 512 };

/* A library that is loaded where another was has another end. */
static _Atomic uintptr_t keys[MAX_MODULES];
static _Atomic unsigned count;

static bool is_new(uintptr_t key)
{
    for (unsigned i = 0; i < count && i < MAX_MODULES; i++)
        if (keys[i] == key)
            return false;
    unsigned index = count < MAX_MODULES ? count++ : MAX_MODULES;
    if (index < MAX_MODULES)
        keys[index] = key;
    return index < MAX_MODULES;
}

/* Inlined, its buffer would cost every sampled thread another page of work stack. */
static __attribute__((noinline)) void write_module(const struct dl_find_object *found)
{
    char executable[PATH_MAX];
    const char *path = found->dlfo_link_map->l_name;
    if (!path[0]) {
        long length =
            sys_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", executable, sizeof executable - 1);
        executable[length > 0 ? length : 0] = '\0';
        path = executable;
    }
    size_t bytes = text_length(path) + 1;
    struct record_module *module = store_claim(BLOCK_MODULE, sizeof *module + bytes);
    if (!module)
        return;
    text_append(module->path, bytes, path);
    module->load_bias = found->dlfo_link_map->l_addr;
    module->start = (uintptr_t)found->dlfo_map_start;
    __atomic_store_n(&module->end, (uintptr_t)found->dlfo_map_end, __ATOMIC_RELEASE);
}

void modules_seen_add(uintptr_t pc)
{
    struct dl_find_object found;
    if (!_dl_find_object((void *)pc, &found) && is_new((uintptr_t)found.dlfo_map_end))
        write_module(&found);
}

void modules_seen_after_fork(void)
{
    count = 0;
}
