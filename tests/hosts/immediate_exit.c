/* Ends with _exit(7), so its exit handler never runs and buffered text is never written.
 * status: 7
 * threads: 1
 */
#include "host.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void must_not_run(void)
{
    _exit(1);
}

int main(void)
{
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    atexit(must_not_run);
    compute_for_ms(50);
    puts("this line is flushed");
    fflush(stdout);
    puts("this line must be lost");
    _exit(7);
}
