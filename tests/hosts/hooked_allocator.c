/* Allocates from two threads and a child with the allocator hooked, thread start and end included.
 * hook: malloc,calloc,realloc,free
 * threads: 3
 */
#include "host.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *churn(void *arg)
{
    bool intact = true;
    for (int i = 0; i < 100000; i++) {
        char *zeroed = calloc(1, 1 + i % 500), *other = malloc(64);
        char *grown = realloc(zeroed, 2000);
        require("allocate", grown && other);
        intact &= grown[i % 500] == 0;
        free(other);
        free(grown);
    }
    return intact ? arg : NULL;
}

int main(void)
{
    int token;
    pthread_t worker = start_thread(churn, &token);
    pid_t child = fork();
    bool intact = churn(&token) != NULL;

    if (child == 0)
        exit(!intact);
    check("main", intact);
    check("worker", join_thread(worker) != NULL);
    check("child", wait_for(child) == 0);
    return verdict();
}
