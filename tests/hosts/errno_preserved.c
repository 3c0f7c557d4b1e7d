/* Checks errno at the start of main and of a worker, across a long computation,
 * and after library calls that succeed and fail.
 * hook: strtol,close
 * threads: 2
 */
#include "host.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int failures;

static void expect_errno(const char *when, int expected)
{
    int seen = *(volatile int *)&errno;
    printf("%s: %s\n", when, seen == expected ? "as expected" : "changed");
    failures += seen != expected;
}

static void *run_checks(void *arg)
{
    expect_errno("on entry", 0);

    errno = EDOM;
    compute_for_ms(60);
    expect_errno("after computing", EDOM);

    errno = 0;
    failures += strtol("123", NULL, 10) != 123;
    expect_errno("after a good strtol", 0);

    failures += strtol("99999999999999999999999", NULL, 10) <= 0;
    expect_errno("after an overflowing strtol", ERANGE);

    failures += close(-1) != -1;
    expect_errno("after a bad close", EBADF);
    return arg;
}

int main(void)
{
    run_checks(NULL);
    run_thread(run_checks, NULL);
    return failures != 0;
}
