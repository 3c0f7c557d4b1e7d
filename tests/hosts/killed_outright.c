/* Dies of SIGKILL, so no code runs at the end.
 * status: 137
 * threads: 2
 */
#include "host.h"

#include <signal.h>

int main(void)
{
    run_thread(compute_briefly, NULL);
    check("about to be killed", true);
    raise(SIGKILL);
    return 1;
}
