/* Calls functions that branch back into their first five bytes. They may be refused; `plain` may
 * not.
 * arch: x86_64
 * hook: near_loop,far_loop,entry_loop,plain
 * threads: 1
 */
#include "host.h"

int near_loop(int n);
int far_loop(int n);
int entry_loop(int n, int sum);
int plain(void);

ASM_FUNCTION(near_loop, "xor %eax, %eax; 1: add %edi, %eax; dec %edi; jnz 1b; ret");
ASM_FUNCTION(far_loop,
             "xor %eax, %eax; 1: add %edi, %eax; .fill 300, 1, 0x90; dec %edi; jnz 1b; ret");
ASM_FUNCTION(entry_loop, "1: add %edi, %esi; mov %esi, %eax; dec %edi; jnz 1b; ret");
ASM_FUNCTION(plain, "mov $42, %eax; ret");

int main(void)
{
    check("short branch", near_loop(100) == 5050);
    check("long branch", far_loop(100) == 5050);
    check("branch to the entry", entry_loop(100, 0) == 5050);
    check("no branch", plain() == 42);
    return verdict();
}
