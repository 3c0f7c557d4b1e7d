/* Makes a page of its code writable, as hooking libraries do, and writes there much later. A hot
 * function begins in the page before, and runs on into that one.
 * arch: x86_64
 * threads: 5
 */
#include "own_code.h"

generated_fn hot;
int version(void);

START_NEW_PAGE();
ASM_FUNCTION_WITH_TABLE(hot, "xorps %xmm0, %xmm0;" ASM_ADD_OPERAND "jmp 2f\n" ASM_NEW_PAGE
                             "1:" ASM_ADD_OPERAND "2: dec %rsi; jnz 1b; ret");
ASM_FUNCTION_WITH_TABLE(version, "mov $1, %eax; ret");
START_NEW_PAGE();

static bool stays_writable(protect_fn *protect)
{
    make_rewritable(protect, CODE_OF(version));
    bool was_right = warms_up(hot, 1);
    CODE_OF(version)[1] = 2;
    return was_right && version() == 2;
}

/* The change comes after the patches, and before tacho withdraws them as the other page changes. */
static bool stays_writable_when_hot(void)
{
    bool was_right = warms_up(hot, 1);
    make_rewritable(protect_unseen, CODE_OF(version));
    make_rewritable(mprotect, CODE_OF(hot));
    CODE_OF(version)[1] = 2;
    return was_right && version() == 2 && steps_by(hot, 1);
}

int main(void)
{
    CHECK_IN_CHILD("mprotect", stays_writable(mprotect));
    CHECK_IN_CHILD("syscall", stays_writable(protect_by_syscall));
    CHECK_IN_CHILD("unseen", stays_writable(protect_unseen));
    CHECK_IN_CHILD("unseen, when hot", stays_writable_when_hot());
    return verdict();
}
