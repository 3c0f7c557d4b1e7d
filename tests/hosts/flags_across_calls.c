/* Hand-written functions, with unwind tables, take an argument or give their result in the flags.
 * arch: x86_64
 * hook: is_odd,add_carry
 * threads: 3
 */
#include "own_code.h"

/* Each counts the steps at which a carry was passed, and that is every other one. */
generated_fn count_results, count_arguments;

#define SET_CARRY_IF_ODD "bt $0, %esi;"

ASM_FUNCTION_WITH_TABLE(is_odd, SET_CARRY_IF_ODD ASM_ADD_OPERAND "ret");
ASM_FUNCTION_WITH_TABLE(count_results, "xor %eax, %eax\n"
                                       "1: call is_odd; adc $0, %rax; dec %rsi; jnz 1b\n"
                                       "cvtsi2sd %rax, %xmm0; ret");

ASM_FUNCTION_WITH_TABLE(add_carry, "mov $0, %edx; adc %rdx, %rax; ret");
ASM_FUNCTION_WITH_TABLE(count_arguments, "xor %eax, %eax; 1:" SET_CARRY_IF_ODD ASM_ADD_OPERAND
                                         "call add_carry; dec %rsi; jnz 1b\n"
                                         "cvtsi2sd %rax, %xmm0; ret");

int main(void)
{
    CHECK_IN_CHILD("a result", warms_up(count_results, 0.5));
    CHECK_IN_CHILD("an argument", warms_up(count_arguments, 0.5));
    return verdict();
}
