/* Threads that the C library starts for SIGEV_THREAD, out of sight of pthread_create.
 *
 * The callback is replaced by one of a few relays, each bound for good to one function, so its
 * argument passes untouched and nothing has to be freed when the timer or queue goes. */
#include "entry/next.h"
#include "entry/start.h"
#include "runtime/thread.h"
#include "sampling/sample_signal.h"
#include "store/activity.h"

#include <stdatomic.h>

typedef void callback_fn(union sigval);

#define RELAYS(X) \
    X(0)          \
    X(1)          \
    X(2)          \
    X(3)          \
    X(4)          \
    X(5)          \
    X(6)          \
    X(7)          \
    X(8)          \
    X(9)          \
    X(10)         \
    X(11)         \
    X(12)         \
    X(13)         \
    X(14)         \
    X(15)
enum { RELAY_COUNT = 16 };

static callback_fn *_Atomic callbacks[RELAY_COUNT];

#define DEFINE_RELAY(index)                       \
    static void relay_##index(union sigval value) \
    {                                             \
        thread_adopt();                           \
        callbacks[index](value);                  \
    }
RELAYS(DEFINE_RELAY)

#define NAME_RELAY(index) relay_##index,
static callback_fn *const relays[RELAY_COUNT] = { RELAYS(NAME_RELAY) };

WRAPPER(timer_create);
WRAPPER(mq_notify);
WRAPPER(getaddrinfo_a);
WRAPPER(lio_listio);
WRAPPER(aio_read);
WRAPPER(aio_write);
WRAPPER(aio_fsync);

/* The event to pass on: the program's own, or a copy that goes through a relay. */
static struct sigevent *relayed(const struct sigevent *event, struct sigevent *copy)
{
    start_once();
    if (!event || event->sigev_notify != SIGEV_THREAD || !is_recording())
        return (struct sigevent *)event;
    *copy = *event;
    for (int i = 0; i < RELAY_COUNT; i++) {
        callback_fn *held = NULL;
        if (atomic_compare_exchange_strong(&callbacks[i], &held, event->sigev_notify_function) ||
            held == event->sigev_notify_function) {
            copy->sigev_notify_function = relays[i];
            break;
        }
    }
    return copy;
}

static int after_new_thread(int result)
{
    if (is_recording())
        sample_signal_reclaim();
    return result;
}

int wrap_timer_create(clockid_t clock, struct sigevent *restrict event, timer_t *restrict timer)
{
    struct sigevent copy;
    if (!event || event->sigev_notify != SIGEV_THREAD)
        return NEXT(timer_create)(clock, event, timer);
    return after_new_thread(NEXT(timer_create)(clock, relayed(event, &copy), timer));
}

int wrap_mq_notify(mqd_t queue, const struct sigevent *event)
{
    struct sigevent copy;
    return after_new_thread(NEXT(mq_notify)(queue, relayed(event, &copy)));
}

int wrap_getaddrinfo_a(int mode, struct gaicb *list[restrict], int count,
                       struct sigevent *restrict event)
{
    struct sigevent copy;
    return after_new_thread(NEXT(getaddrinfo_a)(mode, list, count, relayed(event, &copy)));
}

int wrap_lio_listio(int mode, struct aiocb *const list[restrict], int count,
                    struct sigevent *restrict event)
{
    struct sigevent copy;
    return after_new_thread(NEXT(lio_listio)(mode, list, count, relayed(event, &copy)));
}

/* These keep their event in the program's own structure, which is not ours to change. */

int wrap_aio_read(struct aiocb *request)
{
    return after_new_thread(NEXT(aio_read)(request));
}

int wrap_aio_write(struct aiocb *request)
{
    return after_new_thread(NEXT(aio_write)(request));
}

int wrap_aio_fsync(int operation, struct aiocb *request)
{
    return after_new_thread(NEXT(aio_fsync)(operation, request));
}

LARGE_FILE_ALIAS(lio_listio);
LARGE_FILE_ALIAS(aio_read);
LARGE_FILE_ALIAS(aio_write);
LARGE_FILE_ALIAS(aio_fsync);
