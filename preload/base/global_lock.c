#include "base/global_lock.h"

#include "base/lock.h"

#include <stdint.h>

enum { PATIENCE_MS = 10000, FORK_PATIENCE_MS = 250 };

static struct lock lock;
static bool abandoned;

static struct {
    uintptr_t offset; /* from the thread pointer */
    size_t bytes;
    bool is_lent;
    char contents[512];
} storage;

bool global_lock_lend_storage(const void *own, size_t bytes)
{
    if (bytes > sizeof storage.contents)
        return false;
    __builtin_memcpy(storage.contents, own, bytes);
    storage.offset = (uintptr_t)own - (uintptr_t)__builtin_thread_pointer();
    storage.bytes = bytes;
    return true;
}

static void exchange_storage(void)
{
    char *own = (char *)((uintptr_t)__builtin_thread_pointer() + storage.offset);
    for (size_t i = 0; i < storage.bytes; i++) {
        char held = own[i];
        own[i] = storage.contents[i];
        storage.contents[i] = held;
    }
}

bool global_lock(void)
{
    if (abandoned || !lock_within(&lock, PATIENCE_MS))
        return false;
    storage.is_lent = storage.bytes;
    if (storage.is_lent)
        exchange_storage();
    return true;
}

bool global_lock_to_undo(void)
{
    return lock_within(&lock, PATIENCE_MS);
}

bool global_lock_for_fork(void)
{
    return !abandoned && lock_within(&lock, FORK_PATIENCE_MS);
}

bool global_lock_try(void)
{
    return !abandoned && lock_try(&lock);
}

void global_unlock(void)
{
    if (storage.is_lent)
        exchange_storage();
    storage.is_lent = false;
    lock_release(&lock);
}

void global_lock_after_fork(bool locked_by_forking_thread)
{
    abandoned |= !locked_by_forking_thread && !lock_try(&lock);
    storage.is_lent = false;
    lock = (struct lock){ 0 };
}
