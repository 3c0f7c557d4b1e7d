#include "counters/papi_calls.h"

#include "base/memory.h"
#include "base/redirect.h"
#include "base/syscall.h"
#include "counters/descriptors.h"

#include <errno.h>

enum {
    MAX_HANDLES = 2 * DESCRIPTOR_BUDGET,
    FIRST_HANDLE = 1 << 30, /* no file that PAPI opens can have such a number */
    ATTRIBUTE_BYTES = 192,  /* PAPI may have been built with newer kernel headers than we were */
};

struct handle {
    union {
        struct perf_event_attr attributes;
        char attribute_bytes[ATTRIBUTE_BYTES];
    };
    int pid, cpu;
    unsigned members; /* of the group that it leads, itself included; 0 while it is free */
    struct handle *leader, *next_free;
    struct descriptor descriptor;
};

static struct handle *handles, *first_free;
static unsigned handles_used;
static _Thread_local struct handle_list *feigned;
static int *(*papi_errno)(void);

static struct handle *handle_of(long number)
{
    long index = number - FIRST_HANDLE;
    return index >= 0 && index < MAX_HANDLES && handles[index].members ? &handles[index] : NULL;
}

static struct handle *take_handle(void)
{
    struct handle *handle = first_free;
    if (!handle)
        return handles_used < MAX_HANDLES ? &handles[handles_used++] : NULL;
    first_free = handle->next_free;
    return handle;
}

static void free_handle(struct handle *handle)
{
    descriptor_close(&handle->descriptor);
    handle->members = 0;
    handle->next_free = first_free;
    first_free = handle;
}

static long open_behind(struct handle *handle)
{
    return descriptor_open(&handle->attributes, handle->pid, handle->cpu,
                           handle->leader ? &handle->leader->descriptor : NULL,
                           &handle->descriptor);
}

static long open_event(const struct perf_event_attr *attributes, int pid, int cpu, int leader)
{
    size_t bytes = attributes->size ? attributes->size : PERF_ATTR_SIZE_VER0;
    if (bytes > ATTRIBUTE_BYTES || (feigned && feigned->count == MAX_SET_HANDLES))
        return -E2BIG;
    struct handle *handle = take_handle();
    if (!handle)
        return -EMFILE;
    *handle = (struct handle){ .pid = pid, .cpu = cpu, .members = 1, .leader = handle_of(leader) };
    __builtin_memcpy(handle->attribute_bytes, attributes, bytes);

    long error = feigned ? 0 : open_behind(handle);
    if (error) {
        free_handle(handle);
        return error;
    }
    if (handle->leader)
        handle->leader->members++;
    if (feigned)
        feigned->at[feigned->count++] = (uint16_t)(handle - handles);
    return FIRST_HANDLE + (handle - handles);
}

static long feigned_read(const struct handle *handle, uint64_t *words, size_t bytes)
{
    unsigned members = handle->attributes.read_format & PERF_FORMAT_GROUP ? handle->members : 0;
    size_t needed = (1 + members) * sizeof *words;
    if (needed > bytes)
        return -ENOSPC;
    __builtin_memset(words, 0, needed);
    words[0] = members;
    return (long)needed;
}

static void unlist(struct handle_list *list, const struct handle *handle)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < list->count; i++)
        if (&handles[list->at[i]] != handle)
            list->at[kept++] = list->at[i];
    list->count = kept;
}

static long as_libc_result(long result)
{
    if (result >= 0)
        return result;
    *papi_errno() = (int)-result;
    return -1;
}

static long supervised_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return as_libc_result(number == SYS_perf_event_open
                              ? open_event((const void *)a, (int)b, (int)c, (int)d)
                              : sys_call(number, a, b, c, d, e, f));
}

static long supervised_read(int number, void *buffer, size_t bytes)
{
    const struct handle *handle = handle_of(number);
    if (!handle)
        return as_libc_result(sys_call(SYS_read, number, buffer, bytes));
    return as_libc_result(
        feigned ? feigned_read(handle, buffer, bytes)
                : descriptor_use(handle->descriptor, SYS_read, (long)buffer, (long)bytes));
}

static int supervised_ioctl(int number, unsigned long request, long argument)
{
    const struct handle *handle = handle_of(number);
    if (!handle)
        return (int)as_libc_result(sys_call(SYS_ioctl, number, request, argument));
    /* PAPI resets a set as it starts it; ours have never run by then, or are thrown away. */
    if (feigned || request == PERF_EVENT_IOC_RESET)
        return 0;
    return (int)as_libc_result(
        descriptor_use(handle->descriptor, SYS_ioctl, (long)request, argument));
}

static int supervised_close(int number)
{
    struct handle *handle = handle_of(number);
    if (!handle)
        return (int)as_libc_result(sys_call(SYS_close, number));
    if (feigned)
        unlist(feigned, handle);
    free_handle(handle);
    return 0;
}

bool papi_calls_supervise(const struct tool *papi)
{
    papi_errno = toolbox_symbol(papi, "__errno_location");
    handles = memory_map(MAX_HANDLES * sizeof *handles);
    return handles && papi_errno && descriptors_prepare() &&
           redirect_import(papi, "syscall", (void (*)(void))supervised_syscall) &&
           redirect_import(papi, "read", (void (*)(void))supervised_read) &&
           redirect_import(papi, "ioctl", (void (*)(void))supervised_ioctl) &&
           redirect_import(papi, "close", (void (*)(void))supervised_close);
}

void papi_calls_feign(struct handle_list *list)
{
    feigned = list;
}

bool papi_calls_start(const struct handle_list *list)
{
    long error = 0;
    /* A leader waits until its group is whole; an event on its own can count as it opens. */
    for (unsigned i = 0; !error && i < list->count; i++) {
        struct handle *handle = &handles[list->at[i]];
        handle->attributes.disabled = handle->members > 1;
        error = open_behind(handle);
    }
    for (unsigned i = 0; !error && i < list->count; i++) {
        const struct handle *handle = &handles[list->at[i]];
        if (handle->attributes.disabled)
            error = descriptor_use(handle->descriptor, SYS_ioctl, PERF_EVENT_IOC_ENABLE, 0);
    }
    if (error)
        papi_calls_stop(list);
    return !error;
}

void papi_calls_stop(const struct handle_list *list)
{
    /* Leaders last: the kernel would restart their members as events of their own. */
    for (unsigned i = list->count; i--;)
        descriptor_close(&handles[list->at[i]].descriptor);
}
