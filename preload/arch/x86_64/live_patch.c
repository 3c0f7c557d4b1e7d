#include "arch/x86_64/live_patch.h"

#include "arch/x86_64/instruction.h"
#include "base/startup.h"
#include "base/syscall.h"

#include <linux/membarrier.h>
#include <sys/mman.h>

enum { JUMP_TO_SELF = 0xfeeb, LANDING_ATTEMPTS = 15, GROWTH_BYTES = 1 << 30 };

typedef uint16_t __attribute__((aligned(1), may_alias)) unaligned_pair;

bool live_patch_prepare(void)
{
    return !sys_call(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE);
}

static bool synchronise_cores(void)
{
    return !sys_call(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}

static void write_step(const struct patch *patch, int step)
{
    uint8_t jump[JUMP_BYTES];
    encode_jump(jump, patch->address, patch->target);
    if (step != 1)
        *(volatile unaligned_pair *)patch->address =
            step ? (uint16_t)(jump[0] | jump[1] << 8) : JUMP_TO_SELF;
    for (unsigned i = 2; step == 1 && i < patch->length; i++)
        ((volatile uint8_t *)patch->address)[i] = jump[i];
}

bool live_patch_apply(const struct patch *patches, unsigned count)
{
    uintptr_t start = patches[0].address & -SMALL_PAGE;
    size_t bytes = patches[count - 1].address + patches[count - 1].length - start;
    /* Code that the program has made writable may be code that it rewrites. */
    if (memory_reserve((void *)start) || (!synchronise_cores() && !live_patch_prepare()) ||
        sys_call(SYS_mprotect, start, bytes, PROT_READ | PROT_WRITE | PROT_EXEC))
        return false;
    /* Copying the pages now keeps the time short for which other threads spin. */
    for (unsigned i = 0; i < count; i++)
        if (!i || patches[i].address / SMALL_PAGE != patches[i - 1].address / SMALL_PAGE)
            memory_reserve((void *)(patches[i].address & -SMALL_PAGE));
    for (int step = 0; step < 3; step++) {
        for (unsigned i = 0; i < count; i++)
            write_step(&patches[i], step);
        synchronise_cores();
    }
    sys_call(SYS_mprotect, start, bytes, PROT_READ | PROT_EXEC);
    return true;
}

static bool blocks_growth(uintptr_t page)
{
    uintptr_t heap = (uintptr_t)sys_call(SYS_brk, 0), stack = (uintptr_t)startup_arguments();
    return page - heap < GROWTH_BYTES / 4 || stack - page < GROWTH_BYTES;
}

uintptr_t live_patch_make_landing(uintptr_t address, unsigned length, uintptr_t target)
{
    static const uint8_t jump_to_next_word[] = { 0xff, 0x25, 0, 0, 0, 0 };
    uint32_t fixed, choices = 1U << 8 * (length - 1);
    __builtin_memcpy(&fixed, (const void *)(address + 1), sizeof fixed);
    uintptr_t lowest = address + JUMP_BYTES + (uintptr_t)(intptr_t)(int32_t)(fixed & -choices);

    for (unsigned attempt = 0; attempt < LANDING_ATTEMPTS; attempt++) {
        uintptr_t page =
            round_up(lowest + attempt * (choices / (LANDING_ATTEMPTS + 1)), SMALL_PAGE);
        if ((intptr_t)page < 16 * SMALL_PAGE || blocks_growth(page) ||
            sys_call(SYS_mmap, page, SMALL_PAGE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != (long)page)
            continue;
        __builtin_memcpy(
            __builtin_mempcpy((void *)page, jump_to_next_word, sizeof jump_to_next_word), &target,
            sizeof target);
        return sys_call(SYS_mprotect, page, SMALL_PAGE, PROT_READ | PROT_EXEC) ? 0 : page;
    }
    return 0;
}
