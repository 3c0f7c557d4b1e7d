/* Runs workers on its own stacks, and unmaps each, thread-local storage included, after the join.
 * threads: 4
 */
#include "host.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static void *work(void *stack)
{
    compute_for_ms(30);
    return (void *)((uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack);
}

int main(void)
{
    size_t size = 2 * sysconf(_SC_THREAD_STACK_MIN);

    for (int i = 0; i < 3; i++) {
        char *stack = stack_create(size);
        pthread_t worker = start_thread_on(stack, size, work, stack);

        check("ran on the given stack", (uintptr_t)join_thread(worker) < size);
        check("canary intact", stack_canary_intact(stack));
        munmap(stack, size);
    }
    compute_for_ms(20);
    return verdict();
}
