#include "arch/cpu.h"

#include <cpuid.h>
#include <elf.h>
#include <stdbool.h>

/* Read by isolated.S. */
bool cpu_has_xsave;

uint32_t cpu_initialise(void)
{
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    cpu_has_xsave = c & bit_OSXSAVE;
    return EM_X86_64;
}

void cpu_describe(struct record_cpu *cpu)
{
    enum { BIT_HYPERVISOR = 31, FIRST_BRAND_LEAF = 2 };
    uint32_t vendor[4] = { 0 }, brand[12] = { 0 };
    unsigned a, b, c, d, last_leaf;

    __cpuid(1, a, b, c, d);
    cpu->family = (a >> 8 & 0xf) + (a >> 20 & 0xff);
    cpu->model = (a >> 4 & 0xf) | (a >> 12 & 0xf0);
    cpu->features = (c & bit_AVX ? CPU_AVX : 0) | (c & bit_FMA ? CPU_FMA : 0) |
                    (c >> BIT_HYPERVISOR ? CPU_VIRTUAL : 0);
    __cpuid(0, last_leaf, vendor[0], vendor[2], vendor[1]);
    if (last_leaf >= 7) {
        __cpuid_count(7, 0, a, b, c, d);
        cpu->features |= b & bit_AVX512F ? CPU_AVX512 : 0;
    }
    for (uint32_t i = 0, *part = brand; i < 3; i++, part += 4)
        __cpuid(0x80000000 + FIRST_BRAND_LEAF + i, part[0], part[1], part[2], part[3]);
    __builtin_memcpy(cpu->brand, brand, sizeof cpu->brand - 1);
    __builtin_memcpy(cpu->vendor, vendor, sizeof cpu->vendor);
}

uintptr_t cpu_context_pc(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

uintptr_t cpu_context_sp(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}
