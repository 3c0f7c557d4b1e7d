/* Closes every descriptor from 3 up with closefrom.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <unistd.h>

static void close_all(void)
{
    closefrom(3);
}

int main(void)
{
    scenario_close_all(close_all);
    return verdict();
}
