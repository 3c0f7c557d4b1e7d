/* Replaces malloc with a locked, non-reentrant allocator and keeps it busy from
 * two workers. Re-entry or a foreign pointer ends the process with status 70.
 * threads: 3
 */
#include "host.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ARENA_BYTES = 256 << 20, MIN_CLASS = 4, CLASSES = 28, ROUNDS = 40000 };

struct header {
    struct header *next_free;
    size_t size_class;
};

static char arena[ARENA_BYTES];
static size_t arena_used;
static struct header *free_lists[CLASSES];
static atomic_flag lock = ATOMIC_FLAG_INIT;
static _Thread_local volatile int inside;

static void enter(void)
{
    if (inside++)
        _exit(70);
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
}

static void leave(void)
{
    atomic_flag_clear(&lock);
    inside--;
}

static struct header *header_of(void *block)
{
    if ((uintptr_t)block - (uintptr_t)arena >= ARENA_BYTES)
        _exit(70);
    return (struct header *)block - 1;
}

static struct header *carve(size_t alignment, size_t size_class)
{
    uintptr_t start = (uintptr_t)arena + arena_used + sizeof(struct header);
    start = (start + alignment - 1) & ~(alignment - 1);
    size_t end = start - (uintptr_t)arena + ((size_t)1 << size_class);
    if (end > ARENA_BYTES)
        return NULL;
    arena_used = end;
    return (struct header *)start - 1;
}

static void *allocate_zeroed(size_t alignment, size_t size)
{
    size_t size_class = MIN_CLASS;
    while (size_class < CLASSES && ((size_t)1 << size_class) < size)
        size_class++;
    if (size_class == CLASSES)
        return NULL;

    enter();
    struct header *header = alignment <= 16 ? free_lists[size_class] : NULL;
    if (header)
        free_lists[size_class] = header->next_free;
    else
        header = carve(alignment < 16 ? 16 : alignment, size_class);
    if (header) {
        header->size_class = size_class;
        memset(header + 1, 0, size);
    }
    leave();
    return header ? header + 1 : NULL;
}

void *malloc(size_t size)
{
    return allocate_zeroed(16, size);
}

void *calloc(size_t count, size_t size)
{
    return size && count > SIZE_MAX / size ? NULL : allocate_zeroed(16, count * size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return allocate_zeroed(alignment, size);
}

void *memalign(size_t alignment, size_t size)
{
    return allocate_zeroed(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = allocate_zeroed(alignment, size);
    return *block ? 0 : ENOMEM;
}

size_t malloc_usable_size(void *block)
{
    return block ? (size_t)1 << header_of(block)->size_class : 0;
}

void free(void *block)
{
    if (!block)
        return;
    struct header *header = header_of(block);
    enter();
    header->next_free = free_lists[header->size_class];
    free_lists[header->size_class] = header;
    leave();
}

void *realloc(void *block, size_t size)
{
    size_t capacity = malloc_usable_size(block);
    if (block && size <= capacity)
        return block;
    void *larger = allocate_zeroed(16, size);
    if (larger && block) {
        memcpy(larger, block, capacity);
        free(block);
    }
    return larger;
}

static void *churn(void *arg)
{
    for (int i = 0; i < ROUNDS; i++) {
        char *volatile block = malloc(60000);
        if (!block)
            return NULL;
        free(block);
    }
    return arg;
}

int main(void)
{
    pthread_t workers[2];
    int finished = 0;
    for (int i = 0; i < 2; i++)
        workers[i] = start_thread(churn, workers);
    for (int i = 0; i < 2; i++)
        finished += join_thread(workers[i]) != NULL;
    printf("%d workers finished\n", finished);
    return finished != 2;
}
