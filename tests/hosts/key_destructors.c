/* Computes and calls a hooked function in every round of thread-specific data destructors.
 * hook: work
 * threads: 2
 */
#include "host.h"

#include <pthread.h>

enum { ROUNDS = 4 }; /* the least PTHREAD_DESTRUCTOR_ITERATIONS that POSIX allows */

static pthread_key_t key;
static int rounds;

HOOKED static void work(void)
{
    compute_for_ms(20);
}

static void destroy(void *value)
{
    work();
    if (++rounds < ROUNDS)
        pthread_setspecific(key, value);
}

static void *set_value(void *value)
{
    work();
    pthread_setspecific(key, value);
    return NULL;
}

int main(void)
{
    require("pthread_key_create", pthread_key_create(&key, destroy) == 0);
    run_thread(set_value, &key);
    check("every round ran", rounds == ROUNDS);
    return verdict();
}
