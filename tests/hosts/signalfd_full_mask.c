/* Reads every signal through a signalfd, which must yield only the one that was sent.
 * threads: 1
 */
#include "host.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

int main(void)
{
    struct signalfd_siginfo info;
    sigset_t all;

    block_all_signals();
    sigfillset(&all);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    require("signalfd", fd >= 0);
    compute_for_ms(40);
    check("nothing at first", read(fd, &info, sizeof info) < 0 && errno == EAGAIN);
    raise(SIGUSR1);
    compute_for_ms(40);
    check("own signal read", read(fd, &info, sizeof info) > 0 && info.ssi_signo == SIGUSR1);
    check("nothing else", read(fd, &info, sizeof info) < 0 && errno == EAGAIN);
    return verdict();
}
