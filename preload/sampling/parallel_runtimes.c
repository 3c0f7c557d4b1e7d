#include "sampling/parallel_runtimes.h"

#include "base/text.h"
#include "cpu/branches.h"
#include "loader/loaded_symbols.h"
#include "loader/module.h"
#include "loader/object_table.h"
#include "sampling/library_roles.h"
#include "store/activity.h"
#include "unwind/walk.h"

enum { MAX_FRAMES = 48 };

static _Atomic bool has_started, libraries_are_ready;

static unsigned roles_at(uintptr_t address)
{
    struct dl_find_object module;
    return module_find_object((const void *)address, &module)
               ? 0
               : library_roles_of(module.dlfo_link_map);
}

/* Walks out through the libraries that serve MPI, and leaves the frame at the first that does not,
 * or at MPI's own. If they are all that can be seen, it is MPI's work in a thread that MPI started,
 * and in a library that has no other user. */
static bool works_for_mpi(struct walk *walk, bool is_mpi_thread)
{
    const struct frame *frame = &walk->frame;
    bool has_no_other_user = false;
    for (unsigned depth = 0; depth < MAX_FRAMES; depth++) {
        unsigned roles = library_roles_of(frame->module.map);
        if (roles & LIBRARY_IS_MPI || (frame->is_guessed && has_no_other_user))
            return true;
        /* A function of MPI's that ends in a jump leaves no frame, but the call to it shows. */
        if (!(roles & LIBRARY_SERVES_MPI))
            return frame->is_caller && roles_at(branch_call_target(frame->pc + 1)) & LIBRARY_IS_MPI;
        has_no_other_user |= roles_serve_only_mpi(roles);
        if (walk_step(walk) != STEPPED)
            break;
    }
    return has_no_other_user || is_mpi_thread;
}

/* The first frame of the runtime decides. What it called is a body unless that serves it, and then
 * the runtime is at work itself if nothing else lies between. */
static struct parallel_place place_in_openmp(struct walk *walk)
{
    const struct frame *frame = &walk->frame;
    uintptr_t callee = 0;
    struct parallel_place place = { 0 };
    bool all_serve = true, callee_serves = true;
    for (unsigned depth = 0; depth < MAX_FRAMES; depth++) {
        unsigned roles = library_roles_of(frame->module.map);
        if (roles & LIBRARY_IS_OPENMP && all_serve)
            place.flags = SAMPLE_IN_OPENMP;
        if (roles & LIBRARY_IS_OPENMP && !callee_serves) {
            place.body = callee;
            break;
        }
        callee = frame->rule.function;
        callee_serves = !roles_can_hold_body(roles);
        all_serve &= (roles & LIBRARY_SERVES_OPENMP) != 0;
        if (walk_step(walk) != STEPPED)
            break;
    }
    return place;
}

struct parallel_place parallel_runtimes_place(const struct thread *thread,
                                              const ucontext_t *context)
{
    struct parallel_place place = { 0 };
    struct walk walk;

    if (thread->stacks.roles & LIBRARY_IS_OPENMP) {
        walk_from_context(&walk, thread->stack, context);
        place = place_in_openmp(&walk);
    }
    if (library_roles_seen() & LIBRARY_IS_MPI && libraries_are_ready) {
        walk_from_context(&walk, thread->stack, context);
        if (walk.frame.module.map && works_for_mpi(&walk, thread->is_of_mpi))
            place.flags = SAMPLE_IN_MPI;
    }
    return place;
}

static struct span stack_of(const struct thread *thread)
{
    return thread ? thread->stack : (struct span){ 0, 0 };
}

bool parallel_runtimes_mpi_is_calling(const struct thread *thread)
{
    struct walk walk;
    return library_roles_seen() & LIBRARY_IS_MPI && walk_from_here(&walk, stack_of(thread)) &&
           works_for_mpi(&walk, thread && thread->is_of_mpi);
}

/* Our own frames come first, and then the library's _init. */
static bool mpi_is_loading(const struct link_map *library, const struct thread *thread)
{
    struct walk walk;
    bool has_frame =
        library_roles_seen() & LIBRARY_IS_MPI && walk_from_here(&walk, stack_of(thread));
    while (has_frame && walk.frame.module.map != library)
        has_frame = walk_step(&walk) == STEPPED;
    return has_frame && walk_leave_initialiser(&walk) &&
           works_for_mpi(&walk, thread && thread->is_of_mpi);
}

void parallel_runtimes_notice(uintptr_t address, const struct thread *thread)
{
    struct dl_find_object found;
    if (has_started && is_recording() && !module_find_object((const void *)address, &found) &&
        library_is_late(found.dlfo_link_map))
        library_roles_add(found.dlfo_link_map, mpi_is_loading(found.dlfo_link_map, thread));
}

void parallel_runtimes_start(void)
{
    library_roles_start();
    has_started = true;
}

void parallel_runtimes_after_constructors(void)
{
    libraries_are_ready = true;
}

uint32_t parallel_runtimes_loaded(void)
{
    unsigned seen = library_roles_seen();
    return (has_started ? RUNTIMES_SOUGHT : 0) | (seen & LIBRARY_IS_MPI ? RUNTIME_MPI : 0) |
           (seen & LIBRARY_IS_OPENMP ? RUNTIME_OPENMP : 0);
}

bool parallel_runtimes_is_blas(const struct link_map *library)
{
    static const char *const names[] = { "libopenblas", "libscipy_openblas", "libblas.",
                                         "libblas64", "libblis" };
    const char *file = text_last_part(library->l_name);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (text_begins_with(file, names[i]))
            return true;
    /* conda makes these names links to OpenBLAS. */
    return (text_begins_with(file, "libcblas.") || text_begins_with(file, "liblapack.")) &&
           loaded_symbol_in(library, "blas_thread_shutdown_").start;
}

bool parallel_runtimes_own_thread(uintptr_t routine)
{
    struct dl_find_object found;
    return !module_find_object((const void *)routine, &found) &&
           (library_roles_of(found.dlfo_link_map) & LIBRARY_IS_OPENMP ||
            parallel_runtimes_is_blas(found.dlfo_link_map));
}
