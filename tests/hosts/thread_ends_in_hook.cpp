/* Ends workers inside a hooked call, by pthread_exit and by cancellation. The forced unwind must
 * reach the caller's destructors.
 * hook: leave
 * threads: 3
 */
#include "host.h"

#include <unistd.h>

enum class Way { stay, exit, cancel };

static int destroyed;

struct Guard {
    ~Guard()
    {
        destroyed++;
    }
};

extern "C" HOOKED void leave(Way way)
{
    compute_for_ms(20);
    if (way == Way::exit)
        pthread_exit(&destroyed);
    while (way == Way::cancel)
        pause();
}

static void *work(void *way)
{
    Guard guard;
    leave(*static_cast<Way *>(way));
    return nullptr;
}

int main()
{
    Way way = Way::exit;
    check("exit value kept", run_thread(work, &way) == &destroyed);

    way = Way::cancel;
    pthread_t worker = start_thread(work, &way);
    leave(Way::stay);
    pthread_cancel(worker);
    check("cancelled", join_thread(worker) == PTHREAD_CANCELED);
    check("destructors ran", destroyed == 2);
    return verdict();
}
