#include "store/modules_seen.h"

#include "base/startup.h"
#include "base/syscall.h"
#include "base/text.h"
#include "loader/module.h"
#include "loader/object_table.h"
#include "store/store.h"

#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <unistd.h>

#define OWN_EXECUTABLE "/proc/self/exe"

enum { MAX_MODULES = 2048, NUMBER_SHIFT = 48, NO_KEY = 0, ABANDONED_KEY = 1 };

/* A module's number is its index here, plus one. */
static struct {
    _Atomic uint64_t key;
    _Atomic bool is_written;
} seen[MAX_MODULES];

static struct file_identity identity_of(uintptr_t pc, const char *file)
{
    struct file_identity identity = { 0 };
    struct stat status = { 0 };
    struct module module;
    if (module_containing(pc, &module))
        identity.build_id = module_build_id(&module);
    if (!identity.build_id.length && !sys_call(SYS_newfstatat, AT_FDCWD, file, &status, 0)) {
        identity.size = (uint64_t)status.st_size;
        identity.modified_ns = file_modified_ns(&status);
    }
    return identity;
}

const char *modules_whole_path(const char *file, char buffer[PATH_MAX])
{
    if (text_is(file, OWN_EXECUTABLE)) {
        long length = sys_call(SYS_readlinkat, AT_FDCWD, file, buffer, PATH_MAX - 1);
        if (length <= 0) /* the main thread has ended */
            length =
                sys_call(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", buffer, PATH_MAX - 1);
        buffer[length > 0 ? length : 0] = '\0';
        return buffer;
    }
    if (file[0] == '/' || sys_call(SYS_faccessat, AT_FDCWD, file, F_OK) ||
        sys_call(SYS_getcwd, buffer, PATH_MAX) <= 0)
        return file;
    text_append(buffer, PATH_MAX, "/");
    text_append(buffer, PATH_MAX, file);
    return buffer;
}

/* Inlined, its buffer would cost every sampled thread another page of work stack. */
static __attribute__((noinline)) void write_module(uintptr_t pc, const struct dl_find_object *found,
                                                   uint64_t shift)
{
    char buffer[PATH_MAX];
    const struct link_map *map = found->dlfo_link_map;
    const char *file = module_is_program(map) ? modules_program_file() : map->l_name;
    const char *path = modules_whole_path(file, buffer);
    size_t bytes = text_length(path) + 1;
    struct record_module *module = store_claim_inherited(BLOCK_MODULE, sizeof *module + bytes);
    if (!module)
        return;
    text_append(module->path, bytes, path);
    module->identity = identity_of(pc, file);
    module->load_bias = map->l_addr + shift;
    module->start = (uintptr_t)found->dlfo_map_start + shift;
    __atomic_store_n(&module->end, (uintptr_t)found->dlfo_map_end + shift, __ATOMIC_RELEASE);
}

/* Started as "ld.so PROGRAM", the process's own executable is the loader. */
const char *modules_program_file(void)
{
    return getauxval(AT_BASE) ? OWN_EXECUTABLE : startup_arguments()[0];
}

static uint64_t shift_of(unsigned index)
{
    return (uint64_t)(index + 1) << NUMBER_SHIFT;
}

uint64_t modules_seen_add(uintptr_t pc)
{
    struct dl_find_object found;
    if (!pc || module_find_object((const void *)pc, &found))
        return pc;
    uint64_t key = module_key(pc, &found);
    for (unsigned i = 0; i < MAX_MODULES; i++) {
        uint64_t held = seen[i].key, shift = shift_of(i);
        if (held == NO_KEY && atomic_compare_exchange_strong(&seen[i].key, &held, key)) {
            write_module(pc, &found, shift);
            seen[i].is_written = true;
            held = key;
        }
        if (held == key)
            return pc + shift;
    }
    return pc;
}

uint64_t modules_seen_add_by_key(uintptr_t pc, uint64_t key)
{
    for (unsigned i = 0; i < MAX_MODULES && seen[i].key != NO_KEY; i++)
        if (seen[i].key == key)
            return pc + shift_of(i);
    return modules_seen_add(pc);
}

uintptr_t modules_seen_address(uint64_t recorded)
{
    return recorded & ((UINT64_C(1) << NUMBER_SHIFT) - 1);
}

/* The child inherits the blocks, but not the threads that were still writing one. */
void modules_seen_after_fork(void)
{
    for (unsigned i = 0; i < MAX_MODULES && seen[i].key != NO_KEY; i++)
        if (!seen[i].is_written)
            seen[i].key = ABANDONED_KEY;
}
