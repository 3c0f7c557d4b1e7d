/* Alternates CPU bursts with timed waits beside a busy worker. It installs no
 * signal handler, so no wait may end with EINTR.
 * threads: 2
 */
#include "host.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>

enum { ROUNDS = 8, WAIT_MS = 5 };

static atomic_int stop;
static int epoll_fd;

static void *stay_busy(void *arg)
{
    while (!stop)
        compute_for_ms(1);
    return arg;
}

static int wait_in_nanosleep(void)
{
    return nanosleep(&(struct timespec){ 0, WAIT_MS * 1000000 }, NULL);
}

static int wait_in_poll(void)
{
    return poll(NULL, 0, WAIT_MS);
}

static int wait_in_select(void)
{
    return select(0, NULL, NULL, NULL, &(struct timeval){ 0, WAIT_MS * 1000 });
}

static int wait_in_epoll(void)
{
    struct epoll_event event;
    return epoll_wait(epoll_fd, &event, 1, WAIT_MS);
}

static int count_failures(const char *name, int (*timed_wait)(void))
{
    int interrupted = 0, failed = 0;
    for (int i = 0; i < ROUNDS; i++) {
        compute_for_ms(4);
        if (timed_wait() != 0) {
            failed++;
            interrupted += errno == EINTR;
        }
    }
    printf("%s: %d failed, %d with EINTR\n", name, failed, interrupted);
    return failed;
}

int main(void)
{
    pthread_t worker;
    epoll_fd = epoll_create1(0);
    if (epoll_fd < 0 || pthread_create(&worker, NULL, stay_busy, NULL))
        return 1;

    int failures = count_failures("nanosleep", wait_in_nanosleep);
    failures += count_failures("poll", wait_in_poll);
    failures += count_failures("select", wait_in_select);
    failures += count_failures("epoll_wait", wait_in_epoll);

    stop = 1;
    pthread_join(worker, NULL);
    return failures != 0;
}
