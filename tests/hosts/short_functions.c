/* Calls functions shorter than a jump, packed with no padding. They may be refused; `roomy` may
 * not.
 * arch: x86_64
 * hook: only_return,give_zero,identity,roomy
 * threads: 1
 */
#include "host.h"

void only_return(void);
int give_zero(void);
int identity(int value);
int roomy(void);

ASM_FUNCTION(only_return, "ret");
ASM_FUNCTION(give_zero, "xor %eax, %eax; ret");
ASM_FUNCTION(identity, "mov %edi, %eax; ret");
ASM_FUNCTION(roomy, "mov $42, %eax; ret");

int main(void)
{
    only_return();
    check("three bytes", give_zero() == 0 && identity(7) == 7);
    check("their neighbour", roomy() == 42);
    return verdict();
}
