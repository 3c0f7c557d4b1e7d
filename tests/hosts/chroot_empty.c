/* Confines a child to an empty directory, with no /proc and no libraries, where it starts a thread.
 * threads: 3
 */
#include "host.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { NOT_ALLOWED = 9 };

static int live_in(const char *directory)
{
    /* An ordinary user may call chroot in a user namespace of its own. */
    if (chroot(directory) != 0 && (unshare(CLONE_NEWUSER) != 0 || chroot(directory) != 0))
        return NOT_ALLOWED;
    require("chdir", chdir("/") == 0);
    compute_for_ms(30);
    run_thread(compute_briefly, NULL);
    return access("/proc", F_OK) == 0;
}

int main(void)
{
    char directory[] = "/tmp/chroot-empty-XXXXXX";

    require("mkdtemp", mkdtemp(directory) != NULL);
    pid_t child = fork();
    if (child == 0)
        exit(live_in(directory));
    int status = wait_for(child);
    bool empty = rmdir(directory) == 0;
    if (status == NOT_ALLOWED)
        skip("chroot is not allowed");
    check("child finished in confinement", status == 0);
    check("nothing was left in the directory", empty);
    return verdict();
}
