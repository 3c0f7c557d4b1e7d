/* Replaces every descriptor from 3 up to the limit with dup2.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <unistd.h>

int main(void)
{
    scenario_replace_all(dup2);
    return verdict();
}
