#include "runtime/keyed_storage.h"

#include "sampling/timer.h"
#include "store/store.h"

enum { MAX_SPANS = 64, PATIENCE_MS = 200 };

/* Once all are used, the last grows. */
static struct span keyed[MAX_SPANS];
static _Atomic unsigned count;

/* That area lies with the C library's record of the thread, which adjoins the thread pointer. */
static struct span storage_of(const struct thread *thread)
{
    return (struct span){ thread->thread_pointer - SMALL_PAGE,
                          thread->thread_pointer + SMALL_PAGE };
}

static void remember(struct span pages)
{
    for (unsigned i = 0; i < count && i < MAX_SPANS; i++)
        if (keyed[i].start <= pages.start && keyed[i].end >= pages.end)
            return;
    unsigned index = count < MAX_SPANS ? count++ : MAX_SPANS;
    struct span *span = &keyed[index < MAX_SPANS ? index : MAX_SPANS - 1];
    span->start = span->end && span->start < pages.start ? span->start : pages.start;
    span->end = span->end > pages.end ? span->end : pages.end;
}

void keyed_storage_add(struct span pages)
{
    struct thread *thread;
    remember(pages);
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        if (!spans_overlap(storage_of(thread), pages) || !lock_within(&thread->lock, PATIENCE_MS))
            continue;
        timer_detach(thread);
        if (thread->record && store_check())
            thread->record->flags |= THREAD_KEYED_STORAGE;
        lock_release(&thread->lock);
    }
}

bool keyed_storage_holds(const struct thread *thread)
{
    for (unsigned i = 0; i < count && i < MAX_SPANS; i++)
        if (spans_overlap(storage_of(thread), keyed[i]))
            return true;
    return false;
}
