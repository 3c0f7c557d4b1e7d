/* Starts a child with clone(CLONE_VM). It shares the parent's thread-local storage, calls a
 * hooked function while the parent does, and ends with _exit.
 * hook: clone_work
 * threads: any
 */
#include "host.h"
#include "scenario.h"

#include <sched.h>
#include <unistd.h>

int main(void)
{
    scenario_clone(CLONE_VM, _exit);
    return verdict();
}
