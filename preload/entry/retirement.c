#include "entry/retirement.h"

#include "arch/code_counter.h"
#include "entry/next.h"
#include "runtime/activity.h"
#include "runtime/process.h"
#include "runtime/thread_state.h"

static _Atomic unsigned sandboxes;

static void retire_copies(void *unused)
{
    (void)unused;
    code_counter_retire_all();
}

static int retire_while_listing(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module;
    (void)size;
    process_run_to_undo(retire_copies, unused);
    return 1;
}

/* The loader unmaps no library while it is listing them. A lone thread does without that lock,
 * which in a forked child may have a dead holder. */
void retirement_retire_copies(void)
{
    unsigned cursor = 0;
    if (!code_counter_has_copies || sandboxes)
        return;
    if (is_recording() && thread_state_next(&cursor) && thread_state_next(&cursor))
        NEXT(dl_iterate_phdr)(retire_while_listing, NULL);
    else
        process_run_to_undo(retire_copies, NULL);
}

bool retirement_enter_sandbox(void)
{
    if (is_recording() && !is_recording_this_process())
        return false;
    retirement_retire_copies();
    sandboxes++;
    return true;
}

void retirement_leave_sandbox(void)
{
    sandboxes--;
}

bool retirement_is_in_sandbox(void)
{
    return sandboxes;
}
