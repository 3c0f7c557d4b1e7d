/* Dies of SIGSEGV inside a hooked call.
 * hook: store
 * status: 139
 * threads: 1
 */
#include "host.h"

#include <sys/mman.h>

HOOKED static void store(volatile int *place)
{
    compute_for_ms(20);
    *place = 1;
}

int main(void)
{
    int valid = 0;
    store(&valid);
    check("first store worked", valid == 1);
    store(mmap(NULL, sizeof valid, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return 1;
}
