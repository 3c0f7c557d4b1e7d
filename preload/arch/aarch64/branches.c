#include "arch/branches.h"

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
