/* Its handler repairs a fault in a hot loop and returns: to the same instruction, to the next one,
 * whose place it finds by decoding, and to a fix-up that relies on the registers, the flags and the
 * red zone.
 * arch: x86_64
 * threads: 1
 */
#include "own_code.h"

#include <ucontext.h>

enum { STEPS = 1000, CARRY_FLAG = 1, MARK = 100000 };

/* The carry is set throughout the loop. Its fix-up returns the marks in the scratch registers and
 * the red zone, and the carry, all added up. */
generated_fn guarded_sum;
extern const uint8_t fix_up[];

#define EACH_SCRATCH_REGISTER ".irp reg, rax, rcx, rdx, r8, r9, r10, r11;"
enum { MARKS = 9 };

ASM_FUNCTION_WITH_TABLE(
    guarded_sum, EACH_SCRATCH_REGISTER
    "mov $100000, %\\reg; .endr\n"
    "mov %rax, -8(%rsp); mov %rax, -128(%rsp); xorps %xmm0, %xmm0; stc; .balign 16\n"
    "1:" ASM_ADD_OPERAND "dec %rsi; jnz 1b; ret\n"
    "fix_up: mov -8(%rsp), %rsi; adc -128(%rsp), %rsi\n" EACH_SCRATCH_REGISTER
    "add %\\reg, %rsi; .endr; cvtsi2sd %rsi, %xmm0; ret");

static void (*volatile repair)(greg_t *registers);
static const double one = 1;

static void retry(greg_t *registers)
{
    registers[REG_RDI] = (greg_t)&one;
}

static void decode_and_skip(greg_t *registers)
{
    static const uint8_t addition[] = { 0xf2, 0x0f, GENERATED_ADD, 0x47, 0 };
    check("the instruction is there",
          !memcmp((void *)registers[REG_RIP], addition, sizeof addition));
    registers[REG_RIP] += sizeof addition;
    registers[REG_RDI] = (greg_t)&one;
}

static void jump_to_fix_up(greg_t *registers)
{
    registers[REG_RIP] = (greg_t)fix_up;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *pc = (uint8_t *)registers[REG_RIP];

    (void)number;
    (void)info;
    check("the fault is in the loop", pc >= CODE_OF(guarded_sum) && pc < fix_up);
    check("the carry is set", registers[REG_EFL] & CARRY_FLAG);
    repair(registers);
}

static double sum_with(void (*way)(greg_t *registers))
{
    repair = way;
    return warms_up(guarded_sum, 1) ? guarded_sum(NULL, STEPS) : -1;
}

int main(void)
{
    set_info_handler(SIGSEGV, on_fault, 0);
    check("retried", sum_with(retry) == STEPS);
    check("fixed up", sum_with(jump_to_fix_up) == MARKS * MARK + 1);
    check("skipped", sum_with(decode_and_skip) == STEPS - 1);
    return verdict();
}
