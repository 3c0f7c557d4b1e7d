/* Blocks every signal through syscall(), then looks for pending ones the same way.
 * threads: 1
 */
#include "host.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    const struct timespec at_once = { 0, 0 };
    uint64_t all = UINT64_MAX, pending = 0;

    require("rt_sigprocmask",
            syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all) == 0);
    compute_for_ms(40);
    check("none pending", syscall(SYS_rt_sigpending, &pending, sizeof pending) == 0 && !pending);
    check("none to collect",
          syscall(SYS_rt_sigtimedwait, &all, NULL, &at_once, sizeof all) < 0 && errno == EAGAIN);
    return verdict();
}
