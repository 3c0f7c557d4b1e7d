/* failed_ending exec|probe|filter: makes a call that would have ended its record had it succeeded.
 * Then it starts enough threads to make the record grow, computes, and is killed. */
#include "../common/spin.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 1000 };

static void *leave(void *argument)
{
    return argument;
}

int main(int count, char **arguments)
{
    const struct sock_fprog empty = { 0, NULL };
    if (count != 2)
        return 2;
    if (!strcmp(arguments[1], "exec"))
        execl("./missing", "missing", (char *)NULL);
    else
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
                strcmp(arguments[1], "probe") ? &empty : NULL);

    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, leave, NULL) || pthread_join(thread, NULL))
            return 1;
    }
    spin(0.25);
    return raise(SIGKILL);
}
