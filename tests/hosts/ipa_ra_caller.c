/* Keeps values in every call-clobbered register across a call, as -fipa-ra does when it knows
 * that the callee leaves them alone. In assembly, so that it holds with any compiler.
 * arch: x86_64
 * hook: count_up
 * threads: 1
 */
#include "host.h"

#define FOR_EACH_REGISTER                                                                         \
    ".irp reg, rcx, rdx, rsi, r8, r9, r10, r11, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7, " \
    "xmm8, xmm9, xmm10, xmm11, xmm12, xmm13, xmm14, xmm15\n"

long sum_across_call(long steps);

ASM_FUNCTION(count_up, "mov $0, %eax\n"
                       "1: inc %rax\n"
                       "cmp %rdi, %rax\n"
                       "jb 1b\n"
                       "ret");

/* Returns 2 * steps + 1 + 2 + ... + 23. */
ASM_FUNCTION(sum_across_call, ".set .Lvalue, 1\n" FOR_EACH_REGISTER "mov $.Lvalue, %eax\n"
                              "movq %rax, %\\reg\n"
                              ".set .Lvalue, .Lvalue + 1\n"
                              ".endr\n"
                              "push %rax\n"
                              "call count_up\n"
                              "add %rax, %rdi\n" FOR_EACH_REGISTER "movq %\\reg, %rax\n"
                              "add %rax, %rdi\n"
                              ".endr\n"
                              "pop %rax\n"
                              "mov %rdi, %rax\n"
                              "ret");

int main(void)
{
    static const long steps[] = { 1, 50000000, 50000000, 1 };

    for (int i = 0; i < 4; i++)
        check("registers kept", sum_across_call(steps[i]) == 2 * steps[i] + 23 * 24 / 2);
    return verdict();
}
