/* Replaces every descriptor from 3 up to the limit with dup3.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <fcntl.h>
#include <unistd.h>

static int replace(int from, int to)
{
    return dup3(from, to, O_CLOEXEC);
}

int main(void)
{
    scenario_replace_all(replace);
    return verdict();
}
