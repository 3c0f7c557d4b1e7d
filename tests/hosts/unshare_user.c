/* Enters a new user namespace, which fails with EINVAL in a process that has a second thread.
 * threads: 2
 */
#include "host.h"

#include <errno.h>
#include <sched.h>

int main(void)
{
    compute_for_ms(30);
    if (unshare(CLONE_NEWUSER) != 0) {
        require("unshare", errno != EINVAL);
        skip("user namespaces are not allowed");
    }
    run_thread(compute_briefly, NULL);
    check("namespace entered", true);
    return verdict();
}
