/* Checks errno at the start of main and of a worker, across a long computation,
 * and after library calls that succeed and fail.
 * hook: strtol,close
 * threads: 2
 */
#include "host.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool errno_is(int expected)
{
    return *(volatile int *)&errno == expected;
}

static void *run_checks(void *arg)
{
    check("clear on entry", errno_is(0));
    errno = EDOM;
    compute_for_ms(60);
    check("kept while computing", errno_is(EDOM));
    errno = 0;
    check("kept by a good strtol", strtol("123", NULL, 10) == 123 && errno_is(0));
    check("set by an overflowing strtol",
          strtol("99999999999999999999999", NULL, 10) > 0 && errno_is(ERANGE));
    check("set by a bad close", close(-1) == -1 && errno_is(EBADF));
    return arg;
}

int main(void)
{
    run_checks(NULL);
    run_thread(run_checks, NULL);
    return verdict();
}
