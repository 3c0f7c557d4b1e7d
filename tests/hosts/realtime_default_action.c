/* Sends each real-time signal to a child that has no handler, which must die of it.
 * threads: any
 */
#include "host.h"

#include <signal.h>
#include <unistd.h>

int main(void)
{
    bool fatal = true;

    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        pid_t child = fork();
        if (child == 0) {
            kill(getpid(), number);
            _exit(0);
        }
        fatal &= wait_for(child) == 128 + number;
    }
    check("every signal was fatal", fatal);
    return verdict();
}
