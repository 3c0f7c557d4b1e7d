#include "cpu/branches.h"

#include "base/memory.h"

bool branch_returns_to(uintptr_t address)
{
    const uint32_t bl = 0x94000000, bl_mask = 0xfc000000, blr = 0xd63f0000, blr_mask = 0xfffffc1f;
    const uint32_t *call = (const uint32_t *)address - 1;
    return address % sizeof *call == 0 && memory_is_readable((uintptr_t)call) &&
           ((*call & bl_mask) == bl || (*call & blr_mask) == blr);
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
