/* Starts a child with clone and no CLONE_VM, so no fork handler runs in the copy.
 * hook: clone_work
 * threads: any
 */
#include "host.h"
#include "scenario.h"

#include <stdlib.h>

int main(void)
{
    scenario_clone(0, exit);
    return verdict();
}
