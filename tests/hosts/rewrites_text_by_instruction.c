/* Makes its own code writable with a syscall instruction, and changes a loop that has been hot.
 * arch: x86_64
 * threads: 1
 */
#include "own_code.h"

#include <sys/syscall.h>

static int protect_by_instruction(void *start, size_t bytes, int protection)
{
    long result = SYS_mprotect;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(start), "S"(bytes), "d"((long)protection)
                     : "rcx", "r11", "memory");
    return result;
}

int main(void)
{
    check("as compiled", warms_up(accumulate, 1));
    check("as rewritten", subtracts_once_rewritten(protect_by_instruction));
    return verdict();
}
