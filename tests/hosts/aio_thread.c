/* Reads a pipe with aio_read and computes in the completion callback.
 * threads: any
 */
#include "host.h"

#include <aio.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static sem_t done;

static void on_completion(union sigval value)
{
    compute_for_ms(40);
    sem_post(value.sival_ptr);
}

int main(void)
{
    static char text[8];
    static struct aiocb request = { .aio_buf = text, .aio_nbytes = sizeof text - 1 };
    int ends[2];

    sem_init(&done, 0, 0);
    require("pipe", pipe(ends) == 0);
    request.aio_fildes = ends[0];
    request.aio_sigevent = (struct sigevent){ .sigev_notify = SIGEV_THREAD,
                                              .sigev_notify_function = on_completion,
                                              .sigev_value.sival_ptr = &done };
    require("aio_read", aio_read(&request) == 0);
    compute_for_ms(30);
    require("write", write(ends[1], "data", 4) == 4);
    check("callback ran", sem_wait(&done) == 0);
    check("data intact", aio_return(&request) == 4 && strcmp(text, "data") == 0);
    return verdict();
}
