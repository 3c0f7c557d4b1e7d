/* Changes ids beside busy workers, each of which the C library must signal. As root it also drops
 * privileges, and with them the right to reopen its earlier files.
 * threads: 4
 */
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static atomic_bool stop;

static void *work(void *arg)
{
    while (!stop)
        compute_for_ms(1);
    return (void *)(uintptr_t)(getuid() == *(uid_t *)arg);
}

int main(void)
{
    uid_t user = getuid();
    pthread_t workers[] = { start_thread(work, &user), start_thread(work, &user) };
    bool accepted = true;

    for (int i = 0; i < 5; i++) {
        compute_for_ms(6);
        accepted &= setgid(getgid()) == 0 && setuid(user) == 0;
    }
    /* Root in a user namespace may have no other id to take. */
    if (user == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0)
        user = NOBODY;
    stop = true;
    check("calls accepted", accepted);
    for (int i = 0; i < 2; i++)
        check("worker has the same id", join_thread(workers[i]) != NULL);
    run_thread(compute_briefly, NULL);
    return verdict();
}
