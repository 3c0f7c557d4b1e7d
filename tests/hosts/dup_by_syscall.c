/* Replaces every descriptor from 3 up to the limit through syscall().
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <sys/syscall.h>
#include <unistd.h>

static int replace(int from, int to)
{
#ifdef SYS_dup2
    if (to % 2)
        return syscall(SYS_dup2, from, to);
#endif
    return syscall(SYS_dup3, from, to, 0);
}

int main(void)
{
    scenario_replace_all(replace);
    return verdict();
}
