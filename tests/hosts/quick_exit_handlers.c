/* Ends with quick_exit, which runs its own handlers and no others.
 * status: 6
 * threads: 1
 */
#include "host.h"

#include <stdlib.h>
#include <unistd.h>

static void must_not_run(void)
{
    _exit(1);
}

static void finish(void)
{
    compute_for_ms(30);
    check("quick exit handler ran", true);
}

int main(void)
{
    atexit(must_not_run);
    at_quick_exit(finish);
    compute_for_ms(30);
    quick_exit(6);
}
