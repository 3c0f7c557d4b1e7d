/* Computes in an mq_notify callback, on a thread that the C library starts itself.
 * threads: any
 */
#include "host.h"

#include <fcntl.h>
#include <mqueue.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static sem_t done;

static void on_message(union sigval value)
{
    compute_for_ms(40);
    sem_post(value.sival_ptr);
}

int main(void)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD,
                              .sigev_notify_function = on_message,
                              .sigev_value.sival_ptr = &done };
    struct mq_attr attr = { .mq_maxmsg = 1, .mq_msgsize = 1 };
    char name[64], received = 0;

    snprintf(name, sizeof name, "/tacho-host-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, &attr);
    if (queue < 0)
        skip("no POSIX message queues");
    mq_unlink(name);
    sem_init(&done, 0, 0);
    require("mq_notify", mq_notify(queue, &event) == 0);
    require("mq_send", mq_send(queue, "x", 1, 0) == 0);
    check("callback ran", sem_wait(&done) == 0);
    check("message intact", mq_receive(queue, &received, 1, NULL) == 1 && received == 'x');
    return verdict();
}
