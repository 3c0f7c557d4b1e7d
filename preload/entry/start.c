/* The start and the ordinary end of a process, and the loading of libraries. */
#include "entry/start.h"

#include "entry/next.h"
#include "hook/registry.h"
#include "runtime/destination.h"
#include "runtime/process.h"
#include "runtime/sampler.h"
#include "runtime/settings.h"

#include <errno.h>

static void finish_on_quick_exit(void)
{
    process_finish(RECORD_EXITED);
}

static void finish_on_exit(int status, void *unused)
{
    (void)status;
    (void)unused;
    process_finish(RECORD_EXITED);
}

int __cxa_at_quick_exit(void (*function)(void), void *library);
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void),
                      void *library);

static void set_up(void *result)
{
    bool *opened = result;
    *opened = process_open();
    if (!*opened)
        return;
    /* Registered first and tied to no library, these run after every handler and destructor. */
    on_exit(finish_on_exit, NULL);
    __cxa_at_quick_exit(finish_on_quick_exit, NULL);
    __register_atfork(process_before_fork, process_after_fork_in_parent,
                      process_after_fork_in_child, NULL);
    registry_start(settings.symbols, settings.flops == FLOPS_BLAS);
    sampler_start();
}

void start_once(void)
{
    static bool tried;
    if (tried)
        return;
    tried = true;

    int saved_errno = errno;
    bool opened = false;
    next_resolve_all();
    if (settings_read()) {
        process_prepare();
        process_run(set_up, &opened);
    }
    if (opened)
        process_begin();
    errno = saved_errno;
}

__attribute__((constructor)) static void on_load(void)
{
    start_once();
    destination_export();
}

/* Each library's _init calls this if anyone defines it, after relocation and before constructors.
 * Wrapping dlopen instead would make it search our RUNPATH and not its caller's. */
EXPORT void __gmon_start__(void);

void __gmon_start__(void)
{
    start_once();
    registry_refresh();
}

/* AddressSanitizer refuses to start behind another preload, though we replace no allocator. */
EXPORT const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
