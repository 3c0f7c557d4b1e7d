#include "cpu/branches.h"

#include "base/memory.h"

#include <sys/syscall.h>

bool branch_returns_to(uintptr_t address)
{
    const uint32_t bl = 0x94000000, bl_mask = 0xfc000000, blr = 0xd63f0000, blr_mask = 0xfffffc1f;
    uint32_t call;
    return address % sizeof call == 0 && memory_copy(&call, address - sizeof call, sizeof call) &&
           ((call & bl_mask) == bl || (call & blr_mask) == blr);
}

uintptr_t branch_jump_target(uintptr_t address)
{
    (void)address;
    return 0;
}

uintptr_t branch_call_target(uintptr_t return_address)
{
    (void)return_address;
    return 0;
}

bool branch_may_pass_on(struct span function, struct span targets)
{
    (void)function, (void)targets;
    return false;
}

uintptr_t branch_first_way_out(struct span function, struct span targets)
{
    (void)function, (void)targets;
    return 0;
}

bool branch_ends_signal(uintptr_t address)
{
    const uint32_t move_to_x8 = 0xd2800008 | SYS_rt_sigreturn << 5, svc = 0xd4000001;
    uint32_t code[3];
    return memory_copy(code, ((address + 1) & -sizeof *code) - sizeof *code, sizeof code) &&
           ((code[0] == move_to_x8 && code[1] == svc) || (code[1] == move_to_x8 && code[2] == svc));
}
