/* Before such a call goes on, our patches leave the pages that it is about, and so does any code of
 * ours. That is done in a child that is not recorded too, since it has inherited them. */
#include "entry/protections.h"

#include "base/syscall.h"
#include "counting/counting.h"
#include "counting/policy.h"
#include "entry/next.h"
#include "entry/retirement.h"
#include "hook/registry.h"
#include "isa/near_memory.h"
#include "runtime/keyed_storage.h"
#include "runtime/process.h"
#include "runtime/quiescence.h"
#include "sampling/timer.h"
#include "store/activity.h"

#include <stdarg.h>

WRAPPER(mprotect);
WRAPPER(pkey_mprotect);
WRAPPER(mmap);
WRAPPER(munmap);
WRAPPER(mremap);
WRAPPER(shmat);

enum { NO_KEY = -1, ANY_ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC, MAX_CHANGES = 2 };

struct preparation {
    const struct memory_change *change;
    bool needs_our_pages, had_copies;
};

static void withdraw(void *argument)
{
    struct preparation *preparation = argument;
    struct span borrowed = near_memory_borrowed();
    preparation->had_copies = counting_prepare_for(preparation->change);
    registry_prepare_for(preparation->change);
    preparation->needs_our_pages = spans_overlap(preparation->change->pages, borrowed);
    if (preparation->needs_our_pages) {
        near_memory_stop_borrowing();
        counting_vacate(borrowed);
        registry_vacate(borrowed);
    }
}

static void give_back(void *unused)
{
    (void)unused;
    near_memory_give_back();
}

static void prepare_for(const struct memory_change *change)
{
    struct preparation preparation = { .change = change };
    if (retirement_is_in_sandbox() ||
        (!counting_is_affected_by(change) && !registry_is_affected_by(change) &&
         !spans_overlap(change->pages, near_memory_borrowed())))
        return;
    process_run_to_undo(withdraw, &preparation);

    bool can_run = change->protection & PROT_EXEC;
    bool changes_as_it_runs =
        can_run && (change->protection & PROT_WRITE || change->kind == CHANGE_MAPPING);
    if ((preparation.needs_our_pages || (preparation.had_copies && changes_as_it_runs)) &&
        is_recording())
        quiescence_wait();
    if (preparation.needs_our_pages)
        process_run_to_undo(give_back, NULL);
    /* New code is about to run. */
    if (can_run && is_recording() && current_thread) {
        policy_search_after_find();
        timer_keep_pace(current_thread);
    }
}

/* The changes that one call makes, up to the first that has no pages. */
struct call {
    struct memory_change changes[MAX_CHANGES];
    unsigned tickets[MAX_CHANGES];
};

static struct memory_change change_of(long start, long bytes, enum change_kind kind,
                                      long protection)
{
    return (struct memory_change){ span_pages((struct span){ start, (uintptr_t)start + bytes }),
                                   kind, (int)protection, 0 };
}

static long segment_bytes(long id)
{
    struct shmid_ds segment = { 0 };
    sys_call(SYS_shmctl, id, IPC_STAT, &segment);
    return (long)segment.shm_segsz;
}

/* Describes a system call. x are its arguments. */
static struct call call_of(long number, const long *x)
{
    struct call call = { 0 };
    switch (number) {
    case SYS_mprotect:
    case SYS_pkey_mprotect:
        call.changes[0] = change_of(
            x[0], x[1],
            number == SYS_mprotect || (int)x[3] == NO_KEY ? CHANGE_PROTECTION : CHANGE_MAPPING,
            x[2]);
        break;
    case SYS_mmap:
        if (x[0] || x[3] & MAP_FIXED)
            call.changes[0] =
                change_of(x[0], x[1], x[3] & MAP_FIXED ? CHANGE_MAPPING : CHANGE_WISH, x[2]);
        break;
    case SYS_munmap:
        call.changes[0] = change_of(x[0], x[1], CHANGE_MAPPING, PROT_NONE);
        break;
    case SYS_mremap:
        call.changes[0] = change_of(x[0], x[1], CHANGE_MAPPING, PROT_NONE);
        call.changes[1] = x[3] & MREMAP_FIXED ? change_of(x[4], x[2], CHANGE_MAPPING, ANY_ACCESS)
                                              : change_of(x[0], x[2], CHANGE_WISH, PROT_NONE);
        break;
    default: /* shmat */
        if (x[1] && is_recording())
            call.changes[0] =
                change_of(x[1], segment_bytes(x[0]),
                          x[2] & SHM_REMAP ? CHANGE_MAPPING : CHANGE_WISH, ANY_ACCESS);
    }
    return call;
}

static struct call begin(long number, const long *x, const void *caller)
{
    struct call call = call_of(number, x);
    if (number == SYS_pkey_mprotect && (int)x[3] > 0 && is_recording_this_process())
        keyed_storage_add(call.changes[0].pages);
    for (int i = 0; i < MAX_CHANGES && call.changes[i].pages.end; i++) {
        call.changes[i].caller = (uintptr_t)caller;
        call.tickets[i] = memory_change_begin(call.changes[i].pages);
        prepare_for(&call.changes[i]);
    }
    return call;
}

static long end(const struct call *call, long result)
{
    for (int i = 0; i < MAX_CHANGES && call->changes[i].pages.end; i++)
        memory_change_end(call->tickets[i]);
    return result;
}

#define BEGIN(number, ...) begin(number, (const long[]){ __VA_ARGS__ }, __builtin_return_address(0))

int wrap_mprotect(void *start, size_t bytes, int protection)
{
    struct call call = BEGIN(SYS_mprotect, (long)start, (long)bytes, protection);
    return (int)end(&call, NEXT(mprotect)(start, bytes, protection));
}

int wrap_pkey_mprotect(void *start, size_t bytes, int protection, int key)
{
    struct call call = BEGIN(SYS_pkey_mprotect, (long)start, (long)bytes, protection, key);
    return (int)end(&call, next_exists(NEXT_pkey_mprotect)
                               ? NEXT(pkey_mprotect)(start, bytes, protection, key)
                               : NEXT(syscall)(SYS_pkey_mprotect, start, bytes, protection, key));
}

void *wrap_mmap(void *start, size_t bytes, int protection, int flags, int fd, off_t offset)
{
    struct call call = BEGIN(SYS_mmap, (long)start, (long)bytes, protection, flags);
    return (void *)end(&call, (long)NEXT(mmap)(start, bytes, protection, flags, fd, offset));
}

LARGE_FILE_ALIAS(mmap);

int wrap_munmap(void *start, size_t bytes)
{
    struct call call = BEGIN(SYS_munmap, (long)start, (long)bytes);
    return (int)end(&call, NEXT(munmap)(start, bytes));
}

void *wrap_mremap(void *start, size_t bytes, size_t new_bytes, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *place = va_arg(rest, void *);
    va_end(rest);
    struct call call =
        BEGIN(SYS_mremap, (long)start, (long)bytes, (long)new_bytes, flags, (long)place);
    return (void *)end(&call, (long)NEXT(mremap)(start, bytes, new_bytes, flags, place));
}

void *wrap_shmat(int id, const void *start, int flags)
{
    struct call call = BEGIN(SYS_shmat, id, (long)start, flags);
    return (void *)end(&call, (long)NEXT(shmat)(id, start, flags));
}

bool protections_is_system_call(long number)
{
    return number == SYS_mprotect || number == SYS_pkey_mprotect || number == SYS_mmap ||
           number == SYS_munmap || number == SYS_mremap || number == SYS_shmat;
}

long protections_system_call(long number, const long *x)
{
    struct call call = begin(number, x, NULL);
    return end(&call, NEXT(syscall)(number, x[0], x[1], x[2], x[3], x[4], x[5]));
}
