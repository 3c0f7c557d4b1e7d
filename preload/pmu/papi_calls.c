#include "pmu/papi_calls.h"

#include "base/sparse_table.h"
#include "base/syscall.h"
#include "pmu/descriptors.h"

#include <errno.h>
#include <sys/select.h>

enum {
    MAX_HANDLES = FD_SETSIZE + 2 * DESCRIPTOR_BUDGET,
    BEYOND_FILES = 1 << 30, /* no file that PAPI opens can have such a number */
};

struct handle {
    union {
        struct perf_event_attr attributes;
        char attribute_bytes[ATTRIBUTE_BYTES];
    };
    int cpu;
    uint16_t index;
    unsigned members; /* of the group that it leads, itself included; 0 while it is free */
    struct handle *leader, *next_free;
    struct descriptor descriptor;
};

struct range {
    unsigned next, end;
    struct handle *first_free;
};

/* PAPI reads only the leaders of groups, so only those need numbers that fit in an fd_set. */
static struct range small_range = { .next = 3, .end = FD_SETSIZE };
static struct range large_range = { .next = FD_SETSIZE, .end = MAX_HANDLES };
static struct sparse_table handles = SPARSE_TABLE(struct handle, MAX_HANDLES);
static bool has_appio, opens_files = true;
static _Thread_local struct handle_list *deferred;
static _Thread_local const uint64_t *answer;
static int *(*papi_errno)(void);

static struct handle *handle_at(size_t index)
{
    return sparse_table_find(&handles, index);
}

static long first_number(void)
{
    return has_appio ? 0 : BEYOND_FILES;
}

static struct handle *handle_of(long number)
{
    long index = number - first_number();
    struct handle *handle = index >= 0 && index < MAX_HANDLES ? handle_at((size_t)index) : NULL;
    return handle && handle->members ? handle : NULL;
}

static struct handle *take_handle(bool is_leader)
{
    struct range *range = has_appio && is_leader ? &small_range : &large_range;
    struct handle *handle = range->first_free;
    if (handle) {
        range->first_free = handle->next_free;
        return handle;
    }
    handle = range->next < range->end ? sparse_table_make(&handles, range->next) : NULL;
    if (handle)
        handle->index = (uint16_t)range->next++;
    return handle;
}

static void free_handle(struct handle *handle)
{
    struct range *range = handle->index < small_range.end ? &small_range : &large_range;
    descriptor_close(&handle->descriptor);
    handle->members = 0;
    handle->next_free = range->first_free;
    range->first_free = handle;
}

static long open_event(const struct perf_event_attr *attributes, int pid, int cpu, int leader)
{
    size_t bytes = attributes->size ? attributes->size : PERF_ATTR_SIZE_VER0;
    if (bytes > ATTRIBUTE_BYTES || (deferred && deferred->count == MAX_SET_HANDLES))
        return -E2BIG;
    struct handle *handle = take_handle(!handle_of(leader));
    if (!handle)
        return -EMFILE;
    *handle = (struct handle){
        .cpu = cpu, .index = handle->index, .members = 1, .leader = handle_of(leader)
    };
    __builtin_memcpy(handle->attribute_bytes, attributes, bytes);

    long error = deferred ? 0
                          : descriptor_open(attributes, pid, cpu,
                                            handle->leader ? &handle->leader->descriptor : NULL,
                                            &handle->descriptor);
    if (error) {
        free_handle(handle);
        return error;
    }
    if (handle->leader)
        handle->leader->members++;
    if (deferred)
        deferred->at[deferred->count++] = handle->index;
    return first_number() + handle->index;
}

/* Gives the answer if there is one, and else zeros. */
static long read_without_kernel(const struct handle *handle, uint64_t *words, size_t bytes)
{
    unsigned members = handle->attributes.read_format & PERF_FORMAT_GROUP ? handle->members : 0;
    size_t needed = (1 + members) * sizeof *words;
    if (needed > bytes)
        return -ENOSPC;
    __builtin_memset(words, 0, needed);
    words[0] = members;
    if (answer)
        __builtin_memcpy(words + 1, answer, members * sizeof *words);
    return (long)needed;
}

static void unlist(struct handle_list *list, const struct handle *handle)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < list->count; i++)
        if (list->at[i] != handle->index)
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

/* For a number that is no handle. If it may once have been one, a file there is the program's. */
static long call_on_file(long call, int number, long a, long b)
{
    return as_libc_result(has_appio && !opens_files ? -EBADF : sys_call(call, number, a, b));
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
        return call_on_file(SYS_read, number, (long)buffer, (long)bytes);
    return as_libc_result(deferred || answer ? read_without_kernel(handle, buffer, bytes)
                                             : descriptor_use(handle->descriptor, SYS_read,
                                                              (long)buffer, (long)bytes));
}

static int supervised_ioctl(int number, unsigned long request, long argument)
{
    const struct handle *handle = handle_of(number);
    if (!handle)
        return (int)call_on_file(SYS_ioctl, number, (long)request, argument);
    /* PAPI resets a set as it starts it; ours have never run by then, or are thrown away. */
    if (deferred || request == PERF_EVENT_IOC_RESET)
        return 0;
    return (int)as_libc_result(
        descriptor_use(handle->descriptor, SYS_ioctl, (long)request, argument));
}

static int supervised_close(int number)
{
    struct handle *handle = handle_of(number);
    if (!handle)
        return (int)call_on_file(SYS_close, number, 0, 0);
    if (deferred)
        unlist(deferred, handle);
    free_handle(handle);
    return 0;
}

/* This gives -1, which is also MAP_FAILED. */
static long refuse(void)
{
    return as_libc_result(-EBADF);
}

/* What else appio and the perf_event component do with an event's descriptor. */
static void refuse_other_uses(const struct isolated_library *papi)
{
    static const char *const names[] = {
        "mmap",    "mmap64",   "fcntl",      "fcntl64",  "fstat",
        "fstat64", "__fxstat", "__fxstat64", "__select",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        namespace_redirect(papi, names[i], (void (*)(void))refuse);
}

bool papi_calls_supervise(const struct isolated_library *papi)
{
    /* appio defines read and close itself, and calls the C library's by their other names. */
    has_appio = namespace_redirect(papi, "__read", (void (*)(void))supervised_read) &&
                namespace_redirect(papi, "__close", (void (*)(void))supervised_close);
    if (has_appio)
        refuse_other_uses(papi);
    papi_errno = namespace_symbol(papi, "__errno_location");
    return papi_errno && namespace_redirect(papi, "syscall", (void (*)(void))supervised_syscall) &&
           namespace_redirect(papi, "ioctl", (void (*)(void))supervised_ioctl) &&
           (has_appio || (namespace_redirect(papi, "read", (void (*)(void))supervised_read) &&
                          namespace_redirect(papi, "close", (void (*)(void))supervised_close)));
}

void papi_calls_end_of_files(void)
{
    opens_files = false;
}

void papi_calls_defer(struct handle_list *list)
{
    deferred = list;
}

const struct perf_event_attr *papi_calls_event(const struct handle_list *list, unsigned place,
                                               int *cpu)
{
    const struct handle *handle = handle_at(list->at[place]);
    *cpu = handle->cpu;
    return &handle->attributes;
}

void papi_calls_answer(const uint64_t *counts)
{
    answer = counts;
}
