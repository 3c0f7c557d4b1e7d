/* Dies of SIGABRT in a worker.
 * status: 134
 * threads: 2
 */
#include "host.h"

#include <stdlib.h>

static void *work(void *arg)
{
    compute_briefly(arg);
    check("about to abort", true);
    abort();
}

int main(void)
{
    run_thread(work, NULL);
    return 1;
}
