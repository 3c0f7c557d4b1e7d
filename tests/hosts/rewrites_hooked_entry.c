/* Changes the first instruction of functions that it has called: one byte of it, and all of it.
 * arch: x86_64
 * hook: version,diverted
 * threads: 3
 */
#include "own_code.h"

enum { OPCODE_JUMP = 0xe9, JUMP_BYTES = 5 };

int version(void);
int diverted(void);
int replacement(void);

START_NEW_PAGE();
ASM_FUNCTION_WITH_TABLE(version, "mov $1, %eax; ret");
ASM_FUNCTION_WITH_TABLE(diverted, "xor %eax, %eax; add $1000, %eax; ret");
ASM_FUNCTION_WITH_TABLE(replacement, "mov $7, %eax; ret");
START_NEW_PAGE();

static bool changes_constant(void)
{
    int before = version();
    rewrite(mprotect, CODE_OF(version) + 1, 2);
    return before == 1 && version() == 2;
}

/* As a hooking library does: the saved bytes must be the function's own, and work when put back. */
static bool diverts_and_restores(void)
{
    uint8_t *entry = CODE_OF(diverted), saved[JUMP_BYTES];
    int32_t distance = CODE_OF(replacement) - (entry + JUMP_BYTES);
    int before = diverted();

    make_rewritable(mprotect, entry);
    memcpy(saved, entry, JUMP_BYTES);
    entry[0] = OPCODE_JUMP;
    memcpy(entry + 1, &distance, sizeof distance);
    int during = diverted();
    memcpy(entry, saved, JUMP_BYTES);
    return before == 1000 && during == 7 && diverted() == 1000 && saved[0] != OPCODE_JUMP;
}

int main(void)
{
    CHECK_IN_CHILD("a constant changed", changes_constant());
    CHECK_IN_CHILD("a jump put in and taken out", diverts_and_restores());
    check("as compiled", warms_up(accumulate, 1) && version() == 1 && diverted() == 1000);
    return verdict();
}
