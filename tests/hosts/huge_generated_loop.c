/* Generates and runs a 240 KB loop of integer instructions, like oneDNN's int8 kernels, and then
 * one with a single addition too. It must end however long a sample takes to look at them.
 * arch: x86_64
 * threads: 3
 */
#include "own_code.h"

enum { LOOP_BYTES = 240000, ALL_BYTES = LOOP_BYTES + PAGE, STEPS = 1500 };

static uint8_t *append(uint8_t *at, const void *bytes, size_t count)
{
    return (uint8_t *)memcpy(at, bytes, count) + count;
}

static bool ends_with_sum(bool has_addition)
{
    static const uint8_t clear[] = { 0x0f, 0x57, 0xc0 };          /* xorps %xmm0, %xmm0 */
    static const uint8_t addition[] = { 0xf2, 0x0f, 0x58, 0x07 }; /* addsd (%rdi), %xmm0 */
    static const uint8_t increment[] = { 0xff, 0xc0 };            /* inc %eax */
    static const uint8_t repeat[] = { 0xff, 0xce, 0x0f, 0x85 };   /* dec %esi; jnz */
    uint8_t *code =
        mmap(NULL, ALL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require("mmap", code != MAP_FAILED);
    uint8_t *head = append(code, clear, sizeof clear);
    uint8_t *at = append(head, addition, has_addition ? sizeof addition : 0);
    while (at < head + LOOP_BYTES)
        at = append(at, increment, sizeof increment);
    at = append(at, repeat, sizeof repeat);
    int32_t back = head - (at + sizeof back);
    *append(at, &back, sizeof back) = 0xc3; /* ret */
    if (mprotect(code, ALL_BYTES, RUNNABLE))
        skip("this system forbids generated code");
    return ((generated_fn *)(uintptr_t)code)(&(double){ 1 }, STEPS) == has_addition * STEPS;
}

int main(void)
{
    CHECK_IN_CHILD("no arithmetic", ends_with_sum(false));
    CHECK_IN_CHILD("one addition", ends_with_sum(true));
    return verdict();
}
