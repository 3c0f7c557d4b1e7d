#include "sampling/library_roles.h"

#include "base/libc_kind.h"
#include "loader/loaded_symbols.h"
#include "loader/module.h"
#include "loader/object_table.h"
#include "python/cpython.h"
#include "python/numba.h"

#include <sys/auxv.h>

enum { MAX_LIBRARIES = 1024 };
enum { RUNTIMES = LIBRARY_IS_MPI | LIBRARY_IS_OPENMP };

/* Many serial libraries export stubs of MPI's or OpenMP's functions among their own, but none of
 * the signs. A small library of little else, such as a layer over MPI, needs no sign. */
static const struct runtime {
    unsigned roles;
    const char *signs[5], *prefixes[5];
} runtimes[] = {
    /* The standard demands the profiling interface, in C and in both kinds of Fortran. */
    { LIBRARY_IS_MPI | LIBRARY_SERVES_MPI,
      { "PMPI_Barrier", "pmpi_barrier_", "pmpi_barrier_f08_" },
      { "MPI_", "PMPI_" } },
    /* GCC's; LLVM's, Intel's and NVIDIA's; and Cray's. The first is a version, so that a library
     * which has libgomp.a linked into it is not taken for one. */
    { LIBRARY_IS_OPENMP | LIBRARY_SERVES_OPENMP,
      { "GOMP_1.0", "__kmpc_fork_call", "_cray$mt_kmpc_fork_call_with_flags",
        "_cray$mt_start_two_code_parallel" },
      { "GOMP_", "__kmpc_", "_cray$mt_", "omp_get_" } },
};

/* Only libraries that have a role. The loader reuses the link map of one that it has unloaded. */
static struct entry {
    const struct link_map *library;
    const void *_Atomic dynamic;
    _Atomic unsigned roles;
    bool is_new; /* nobody has looked for the program's uses of it yet */
} entries[MAX_LIBRARIES];

static _Atomic unsigned count, seen;
static unsigned first_libraries; /* at the head of the loader's list, where they stay */

static struct entry *entry_of(const struct link_map *library)
{
    for (struct entry *entry = entries, *end = entries + count; entry < end; entry++)
        if (entry->library == library)
            return entry;
    return NULL;
}

unsigned library_roles_of(const struct link_map *library)
{
    const struct entry *entry = entry_of(library);
    return entry && entry->dynamic == library->l_ld ? entry->roles : 0;
}

unsigned library_roles_seen(void)
{
    return seen;
}

/* False if it has no entry. */
static bool set_roles(const struct link_map *library, unsigned roles)
{
    struct entry *entry = entry_of(library);
    if (!entry && (!roles || count == MAX_LIBRARIES))
        return false;
    if (!entry) {
        entry = &entries[count];
        entry->library = library;
        count++;
    }
    entry->roles = roles;
    entry->dynamic = library->l_ld;
    entry->is_new = true;
    seen |= roles;
    return true;
}

static unsigned roles_as_runtime(const struct link_map *library)
{
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (loaded_module_exports(library, runtimes[i].signs) ||
            loaded_module_mostly_exports(library, runtimes[i].prefixes))
            return runtimes[i].roles;
    return 0;
}

static const struct link_map *first_library(void)
{
    return loader_state()->r_map->l_next;
}

/* Also to all that it needs, short of a runtime: who calls MPI does not call MPI's helpers.
 * NOLINTNEXTLINE(misc-no-recursion): as deep as one library needs another */
static void give(const struct link_map *library, unsigned roles)
{
    unsigned held = library_roles_of(library);
    if (!(roles & ~held) || held & RUNTIMES || !set_roles(library, held | roles))
        return;
    for (const struct link_map *other = first_library(); other; other = other->l_next)
        if (loaded_module_needs(library, other))
            give(other, roles);
}

/* MPI's imports can lead to a library that it does not need, such as a preloaded allocator. */
static void add_stand_ins(const struct link_map *mpi)
{
    const struct link_map *other = first_library();
    for (unsigned i = 0; other && i < first_libraries; i++, other = other->l_next)
        if (!(library_roles_of(other) & LIBRARY_SERVES_MPI) && loaded_module_calls(mpi, other))
            give(other, LIBRARY_SERVES_MPI);
}

static void add_helpers(const struct link_map *runtime)
{
    unsigned roles = library_roles_of(runtime);
    for (const struct link_map *other = first_library(); other; other = other->l_next)
        if (loaded_module_needs(runtime, other))
            give(other, roles & ~RUNTIMES);
    if (roles & LIBRARY_IS_MPI)
        add_stand_ins(runtime);
}

/* Compiler wrappers link a program against transports that it never calls. One that is preloaded
 * it may call without needing it. */
static void note_use(const struct link_map *user, const struct link_map *helper)
{
    bool is_linked =
        module_is_program(user) ? !library_is_late(helper) : loaded_module_needs(user, helper);
    if (is_linked && !(library_roles_of(user) & LIBRARY_SERVES_MPI) &&
        loaded_module_calls(user, helper))
        give(helper, LIBRARY_SERVES_PROGRAM);
}

/* A new helper may be used by any module, and an old one only by the newcomer. */
static void note_uses(const struct link_map *newcomer)
{
    for (const struct link_map *helper = first_library(); helper; helper = helper->l_next) {
        unsigned roles = library_roles_of(helper);
        if (!roles_serve_only_mpi(roles) || roles & RUNTIMES)
            continue;
        struct entry *entry = entry_of(helper);
        for (const struct link_map *user = loader_state()->r_map; user; user = user->l_next)
            if (entry->is_new || user == newcomer)
                note_use(user, helper);
        entry->is_new = false;
    }
}

/* No library is linked against the vdso or us, and any may call both. */
static void serve_all(uintptr_t address)
{
    struct dl_find_object found;
    if (!module_find_object((const void *)address, &found))
        set_roles(found.dlfo_link_map,
                  LIBRARY_SERVES_MPI | LIBRARY_SERVES_OPENMP | LIBRARY_SERVES_PROGRAM);
}

static void look_for_python(const struct link_map *module)
{
    cpython_notice(module);
    numba_notice(module);
}

void library_roles_start(void)
{
    look_for_python(loader_state()->r_map);
    for (const struct link_map *library = first_library(); library; library = library->l_next) {
        set_roles(library, roles_as_runtime(library));
        look_for_python(library);
        first_libraries++;
    }
    serve_all(getauxval(AT_SYSINFO_EHDR));
    serve_all((uintptr_t)entries);
    for (const struct link_map *library = first_library(); library; library = library->l_next)
        if (library_roles_of(library) & RUNTIMES)
            add_helpers(library);
    note_uses(NULL);
}

bool library_is_late(const struct link_map *library)
{
    const struct link_map *other = loader_state()->r_map;
    for (unsigned i = 0; i < first_libraries && other != library && other->l_next; i++)
        other = other->l_next;
    return other != library;
}

void library_roles_add(const struct link_map *library, bool mpi_loaded_it)
{
    look_for_python(library);
    set_roles(library, roles_as_runtime(library));
    if (library_roles_of(library))
        add_helpers(library);
    else if (mpi_loaded_it)
        give(library, LIBRARY_SERVES_MPI);
    if (seen & LIBRARY_IS_MPI)
        note_uses(library);
}
