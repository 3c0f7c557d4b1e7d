#include "runtime/restrictions.h"

#include "base/debug.h"
#include "runtime/settings.h"
#include "runtime/timer.h"
#include "store/store.h"

static void forgo_samples(enum note_cause cause, const char *reason)
{
    if (!settings.interval_us)
        return;
    debug_log("no samples are taken, because of %s", reason);
    settings.interval_us = 0;
    store_note_cause(NOTE_NO_SAMPLES, cause, reason);
}

void restrictions_apply(void)
{
    /* Memcheck loses track of a thread's stack when a signal arrives on another. */
    if (settings.is_under_valgrind)
        forgo_samples(CAUSE_VALGRIND, "Valgrind");
    if (!settings.interval_was_given && timers_may_end_sleeps())
        forgo_samples(CAUSE_TICKLESS_CORES, "nohz_full cores");
}
