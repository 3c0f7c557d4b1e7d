#include "store/views.h"

#include "base/own_memory.h"
#include "base/syscall.h"
#include "shared/record.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum { SHORTEST_VIEW = 64 * 1024 };

_Static_assert(SHORTEST_VIEW << (MAX_VIEWS - 1) >= RECORD_MAX_BYTES, "the last view shows it all");

static size_t length_of(const struct views *views, unsigned view)
{
    size_t length = (size_t)SHORTEST_VIEW << view;
    return length < views->file_bytes ? length : views->file_bytes;
}

static unsigned view_for(const struct views *views, size_t length)
{
    unsigned view = 0;
    while (length_of(views, view) < length && length_of(views, view) < views->file_bytes)
        view++;
    return view;
}

size_t views_length(const struct views *views)
{
    return length_of(views, views->longest);
}

static long map(const char *at, size_t length, long file)
{
    /* Scratch memory is shared as well, since private memory would count against ulimit -d. */
    int flags = MAP_SHARED | (at ? MAP_FIXED : 0) | (file < 0 ? MAP_ANONYMOUS | MAP_NORESERVE : 0);
    long start = sys_call(SYS_mmap, at, length, PROT_READ | PROT_WRITE, flags, file, 0);
    if (start >= 0 && file >= 0)
        sys_call(SYS_madvise, start, length, MADV_RANDOM); /* no read-ahead through the hole */
    return start;
}

long views_open(struct views *views, long file, size_t file_bytes, size_t length)
{
    *views = (struct views){ .file_bytes = file_bytes };
    views->longest = view_for(views, length);
    long start = map(NULL, views_length(views), file);
    if (start < 0)
        return start;
    own_memory_add((uintptr_t)start, views_length(views));
    views->at[views->longest] = (char *)start;
    return 0;
}

static bool add(struct views *views, long file, unsigned view)
{
    size_t length = length_of(views, view);
    char *none = NULL;
    long start = file < 0 ? sys_call(SYS_mremap, views_start(views), 0, length, MREMAP_MAYMOVE)
                          : map(NULL, length, file);
    if (start < 0)
        return views->at[view];
    if (atomic_compare_exchange_strong(&views->at[view], &none, (char *)start))
        own_memory_add((uintptr_t)start, length);
    else
        sys_call(SYS_munmap, start, length);
    return true;
}

bool views_extend(struct views *views, long file, size_t length)
{
    unsigned view = view_for(views, length);
    bool exists = view <= views->longest || add(views, file, view);
    for (unsigned longest = views->longest; exists && longest < view;)
        atomic_compare_exchange_weak(&views->longest, &longest, view);
    return exists;
}

size_t views_offset_of(const struct views *views, const void *address)
{
    for (unsigned view = 0; view < MAX_VIEWS; view++) {
        uintptr_t start = (uintptr_t)views->at[view], offset = (uintptr_t)address - start;
        if (start && offset < length_of(views, view))
            return offset;
    }
    return 0;
}

void views_evict(const struct views *views, size_t length)
{
    for (unsigned view = 0; view < MAX_VIEWS; view++) {
        size_t whole = length_of(views, view);
        if (views->at[view])
            sys_call(SYS_madvise, views->at[view], length < whole ? length : whole, MADV_DONTNEED);
    }
}

void views_replace(const struct views *views, long file)
{
    for (unsigned view = 0; view < MAX_VIEWS; view++)
        if (views->at[view]) {
            map(views->at[view], length_of(views, view), file);
            own_memory_unlock((uintptr_t)views->at[view], length_of(views, view));
        }
}
