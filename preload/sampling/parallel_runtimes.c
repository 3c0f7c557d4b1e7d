#include "sampling/parallel_runtimes.h"

#include "base/text.h"
#include "cpu/branches.h"
#include "loader/module.h"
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
static bool works_for_mpi(struct frame *frame, bool is_mpi_thread)
{
    bool has_no_other_user = false;
    for (unsigned depth = 0; depth < MAX_FRAMES; depth++) {
        unsigned roles = library_roles_of(frame->module.dlfo_link_map);
        if (roles & LIBRARY_IS_MPI || (frame->follows_gap && has_no_other_user))
            return true;
        /* A function of MPI's that ends in a jump leaves no frame, but the call to it shows. */
        if (!(roles & LIBRARY_SERVES_MPI))
            return frame->is_caller && roles_at(branch_call_target(frame->pc + 1)) & LIBRARY_IS_MPI;
        has_no_other_user |= roles_serve_only_mpi(roles);
        if (!frame_step_to_caller(frame))
            break;
    }
    return has_no_other_user || is_mpi_thread;
}

/* The first frame of the runtime decides. What it called is a body unless that serves it, and then
 * the runtime is at work itself if nothing else lies between. */
static struct parallel_place place_in_openmp(struct frame *frame)
{
    struct parallel_place place = { 0 };
    bool all_serve = true, callee_serves = true;
    for (unsigned depth = 0; depth < MAX_FRAMES; depth++) {
        unsigned roles = library_roles_of(frame->module.dlfo_link_map);
        if (roles & LIBRARY_IS_OPENMP && all_serve)
            place.flags = SAMPLE_IN_OPENMP;
        if (roles & LIBRARY_IS_OPENMP && !callee_serves) {
            place.body = frame->function;
            break;
        }
        callee_serves = roles & (LIBRARY_SERVES_OPENMP | LIBRARY_IS_MPI);
        all_serve &= (roles & LIBRARY_SERVES_OPENMP) != 0;
        if (!frame_step_to_caller(frame))
            break;
    }
    return place;
}

struct parallel_place parallel_runtimes_place(const ucontext_t *context, bool is_mpi_thread)
{
    struct parallel_place place = { 0 };
    struct frame frame;
    unsigned seen = library_roles_seen();

    if (!(seen & (LIBRARY_IS_MPI | LIBRARY_IS_OPENMP)) || !frame_of_context(&frame, context))
        return place;
    if (seen & LIBRARY_IS_MPI && libraries_are_ready) {
        struct frame walked = frame;
        if (works_for_mpi(&walked, is_mpi_thread))
            place.flags = SAMPLE_IN_MPI;
    }
    if (seen & LIBRARY_IS_OPENMP) {
        struct parallel_place openmp = place_in_openmp(&frame);
        place = (struct parallel_place){ place.flags ? place.flags : openmp.flags, openmp.body };
    }
    return place;
}

bool parallel_runtimes_mpi_is_calling(bool is_mpi_thread)
{
    struct frame frame;
    return library_roles_seen() & LIBRARY_IS_MPI && frame_of_caller(&frame) &&
           works_for_mpi(&frame, is_mpi_thread);
}

/* Our own frames come first, and then the library's _init. */
static bool mpi_is_loading(const struct link_map *library, bool is_mpi_thread)
{
    struct frame frame;
    bool has_frame = library_roles_seen() & LIBRARY_IS_MPI && frame_of_caller(&frame);
    while (has_frame && frame.module.dlfo_link_map != library)
        has_frame = frame_step_to_caller(&frame);
    return has_frame && frame_leave_initialiser(&frame) && works_for_mpi(&frame, is_mpi_thread);
}

void parallel_runtimes_notice(uintptr_t address, bool is_mpi_thread)
{
    struct dl_find_object found;
    if (has_started && is_recording() && !module_find_object((const void *)address, &found) &&
        library_is_late(found.dlfo_link_map))
        library_roles_add(found.dlfo_link_map, mpi_is_loading(found.dlfo_link_map, is_mpi_thread));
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

static bool is_blas_file(const char *path)
{
    static const char *const names[] = { "libopenblas", "libscipy_openblas", "libblas.",
                                         "libblas64", "libblis" };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (text_begins_with(text_last_part(path), names[i]))
            return true;
    return false;
}

bool parallel_runtimes_own_thread(uintptr_t routine)
{
    struct dl_find_object found;
    return !module_find_object((const void *)routine, &found) &&
           (library_roles_of(found.dlfo_link_map) & LIBRARY_IS_OPENMP ||
            is_blas_file(found.dlfo_link_map->l_name));
}
