/* proof_loop: runs each proof kernel and peak kernel of 'tacho check' in a thread of its own, and
 * prints {"tid", "flops"} with the count that the kernel claims. Link it with both files of them.
 */
#include "../../support/cpu_budget.h"
#include "check/load/proof_kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static double repeat(kernel_fn *kernel, long nanoseconds)
{
    struct cpu_budget budget = cpu_budget_of(nanoseconds);
    double flops = 0;
    while (cpu_budget_lasts(&budget))
        flops += kernel();
    return flops;
}

/* Code is counted only once samples have found it. */
static void *be_found(void *kernel)
{
    repeat(kernel, 100000000);
    return NULL;
}

static void *be_counted(void *kernel)
{
    double flops = repeat(kernel, 10000000);
    printf("{\"tid\": %ld, \"flops\": %.0f}\n", syscall(SYS_gettid), flops);
    return NULL;
}

static void run_thread(void *(*function)(void *), kernel_fn *kernel)
{
    pthread_t thread;
    if (kernel && !pthread_create(&thread, NULL, function, kernel))
        pthread_join(thread, NULL);
}

int main(void)
{
    for (enum width width = 0; width < WIDTHS; width++)
        for (enum precision precision = 0; precision < PROVED_PRECISIONS; precision++) {
            run_thread(be_found, proof_kernel(width, precision));
            run_thread(be_counted, proof_kernel(width, precision));
        }
    for (enum width width = 0; width < WIDTHS; width++) {
        run_thread(be_found, peak_kernel(width));
        run_thread(be_counted, peak_kernel(width));
    }
    return 0;
}
