/* Closes every descriptor from 3 up with close.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <unistd.h>

static void close_all(void)
{
    for (int fd = descriptor_limit() - 1; fd >= 3; fd--)
        close(fd);
}

int main(void)
{
    scenario_close_all(close_all);
    return verdict();
}
