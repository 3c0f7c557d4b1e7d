/* Its hot loops branch to the second byte of an instruction, as glibc and HotSpot did to leave out
 * a lock prefix while they had one thread.
 * arch: x86_64
 * threads: 5
 */
#include "own_code.h"

generated_fn past_lock, past_rex, past_segment, past_lock_on_entry;

/* Never takes the lock. It counts in the red zone. */
ASM_FUNCTION_WITH_TABLE(past_lock, "xorps %xmm1, %xmm1; movq $0, -8(%rsp)\n"
                                   "1: test %rdi, %rdi; jnz 2f; lock; 2: incq -8(%rsp)\n"
                                   "mulsd %xmm1, %xmm1; dec %rsi; jnz 1b\n"
                                   "cvtsi2sdq -8(%rsp), %xmm0; ret");

/* Adds in even steps. In odd ones it leaves out the REX prefix, and so adds %xmm1, which is 0. */
ASM_FUNCTION_WITH_TABLE(past_rex, "xorps %xmm0, %xmm0; xorps %xmm1, %xmm1; cvtsd2ss (%rdi), %xmm9\n"
                                  "1: test $1, %esi; jnz 2f + 1; 2: addps %xmm9, %xmm0\n"
                                  "dec %rsi; jnz 1b; cvtss2sd %xmm0, %xmm0; ret");

/* Adds in every step, with a prefix that means nothing in even ones. */
ASM_FUNCTION_WITH_TABLE(past_segment, "xorps %xmm0, %xmm0; 1: test $1, %esi; jnz 2f\n"
                                      ".byte 0x3e; 2: addsd (%rdi), %xmm0; dec %rsi; jnz 1b; ret");

/* Takes the lock in every step but the first, which no branch in the loop shows. */
ASM_FUNCTION_WITH_TABLE(past_lock_on_entry,
                        "xorps %xmm1, %xmm1; movq $0, -8(%rsp); jmp 2f; .balign 16\n"
                        "1: lock; 2: incq -8(%rsp)\n"
                        "mulsd %xmm1, %xmm1; dec %rsi; jnz 1b\n"
                        "cvtsi2sdq -8(%rsp), %xmm0; ret");

int main(void)
{
    CHECK_IN_CHILD("a lock prefix", warms_up(past_lock, 1));
    CHECK_IN_CHILD("a REX prefix", warms_up(past_rex, 0.5));
    CHECK_IN_CHILD("a segment prefix", warms_up(past_segment, 1));
    CHECK_IN_CHILD("a lock prefix, on the way in", warms_up(past_lock_on_entry, 1));
    return verdict();
}
