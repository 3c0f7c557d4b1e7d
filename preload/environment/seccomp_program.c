#include "environment/seccomp_program.h"

#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdint.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#ifndef SECCOMP_RET_USER_NOTIF
#define SECCOMP_RET_USER_NOTIF 0x7fc00000U
#endif

union call_words {
    struct seccomp_data data;
    uint32_t at[sizeof(struct seccomp_data) / sizeof(uint32_t)];
};

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case BPF_ADD:
        return a + b;
    case BPF_SUB:
        return a - b;
    case BPF_MUL:
        return a * b;
    case BPF_DIV:
        return b ? a / b : 0;
    case BPF_AND:
        return a & b;
    case BPF_OR:
        return a | b;
    case BPF_XOR:
        return a ^ b;
    case BPF_LSH:
        return a << (b & 31);
    case BPF_RSH:
        return a >> (b & 31);
    default:
        return -a;
    }
}

static uint32_t steps_skipped(const struct sock_filter *step, uint32_t a, uint32_t b)
{
    unsigned test = BPF_OP(step->code);
    bool holds = test == BPF_JEQ   ? a == b
                 : test == BPF_JGT ? a > b
                 : test == BPF_JGE ? a >= b
                                   : a & b;
    return test == BPF_JA ? step->k : holds ? step->jt : step->jf;
}

static uint32_t load(const struct sock_filter *step, const union call_words *call,
                     const uint32_t *memory)
{
    switch (BPF_MODE(step->code)) {
    case BPF_ABS:
        return call->at[step->k / sizeof *call->at];
    case BPF_MEM:
        return memory[step->k];
    case BPF_LEN:
        return sizeof call->data;
    default:
        return step->k;
    }
}

static uint32_t answer_to(const struct sock_filter *step, const union call_words *call)
{
    uint32_t a = 0, x = 0, memory[BPF_MEMWORDS] = { 0 };
    for (;; step++) {
        uint32_t operand = BPF_SRC(step->code) == BPF_X ? x : step->k;
        switch (BPF_CLASS(step->code)) {
        case BPF_LD:
            a = load(step, call, memory);
            break;
        case BPF_LDX:
            x = load(step, call, memory);
            break;
        case BPF_ST:
            memory[step->k] = a;
            break;
        case BPF_STX:
            memory[step->k] = x;
            break;
        case BPF_ALU:
            if (BPF_OP(step->code) == BPF_DIV && !operand)
                return SECCOMP_RET_KILL;
            a = calculate(BPF_OP(step->code), a, operand);
            break;
        case BPF_JMP:
            step += steps_skipped(step, a, operand);
            break;
        case BPF_MISC:
            a = x = BPF_MISCOP(step->code) == BPF_TAX ? a : x;
            break;
        default:
            return BPF_RVAL(step->code) == BPF_A ? a : step->k;
        }
    }
}

static bool forbids(const struct sock_fprog *program, const struct own_call *call)
{
    union call_words words = { .data = { .nr = call->number,
                                         .arch = OWN_ARCHITECTURE,
                                         .instruction_pointer = (uintptr_t)forbids } };
    for (int i = 0; i < CALL_ARGUMENTS; i++)
        words.data.args[i] = (uint64_t)call->arguments[i];

    uint32_t answer = answer_to(program->filter, &words);
    switch (answer & ~SECCOMP_RET_DATA) {
    case SECCOMP_RET_ALLOW:
    case SECCOMP_RET_LOG:
    case SECCOMP_RET_TRACE:
    case SECCOMP_RET_USER_NOTIF:
        return false;
    case SECCOMP_RET_ERRNO:
        return own_call_is_refused(call, answer & SECCOMP_RET_DATA);
    default:
        return true;
    }
}

call_set seccomp_program_forbids(const struct sock_fprog *program)
{
    call_set forbidden = 0;
    for (unsigned i = 0; i < own_call_count; i++)
        forbidden |= (call_set)forbids(program, &own_calls[i]) << i;
    return forbidden;
}
