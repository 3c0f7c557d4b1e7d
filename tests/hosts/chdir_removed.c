/* Moves into a directory and removes it, then starts a thread and a child.
 * threads: 3
 */
#include "host.h"

#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    char directory[] = "/tmp/chdir-removed-XXXXXX";

    require("chdir", mkdtemp(directory) && chdir(directory) == 0);
    run_thread(compute_briefly, NULL);
    check("nothing was left in the directory", rmdir(directory) == 0);
    pid_t child = fork();
    compute_for_ms(30);
    if (child == 0)
        exit(5);
    check("child status", wait_for(child) == 5);
    return verdict();
}
