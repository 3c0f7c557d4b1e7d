/* Carries out what detour_plan decided. */
#include "arch/detour.h"
#include "arch/x86_64/instruction.h"
#include "base/syscall.h"

#include <sys/mman.h>

enum { OPCODE_SHORT_JUMP = 0xeb };

extern const char detour_entry[];

/* Below the module first: above an executable is where its heap grows. */
void *detour_allocate_near(struct span module, size_t bytes)
{
    const uintptr_t reach = INT32_MAX - (64 << 20), lowest = 1 << 16;
    bytes = round_up(bytes, SMALL_PAGE);
    for (int above = 0; above <= 1; above++)
        for (uintptr_t gap = 0; module.end - module.start + gap + bytes < reach;
             gap += round_up(gap / 16 + 1, bytes)) {
            if (!above && module.start < lowest + gap + bytes + SMALL_PAGE)
                break;
            uintptr_t at = above ? module.start + reach - gap - bytes : module.start - gap - bytes;
            long start = sys_call(SYS_mmap, at & -SMALL_PAGE, bytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
            if (start > 0)
                return (void *)start;
        }
    return NULL;
}

uintptr_t detour_write_thunk(const struct detour *detour, uint8_t *thunk, const void *tag)
{
    /* push words[0]; jmp *words[1] */
    static const uint8_t code[16] = { 0xff, 0x35, 10, 0, 0, 0, 0xff, 0x25, 12, 0, 0, 0 };
    const void *words[] = { tag, detour_entry };
    struct instruction instruction;
    uint8_t *to = thunk;

    to = __builtin_mempcpy(to, code, sizeof code);
    to = __builtin_mempcpy(to, words, sizeof words);

    uintptr_t original = (uintptr_t)to, end = detour->entry + detour->moved_bytes;
    for (uintptr_t at = detour->entry; at < end; at = instruction.next) {
        if (!instruction_decode(at, end, &instruction))
            return 0;
        to = instruction_move(&instruction, to);
        if (!to)
            return 0;
    }
    return encode_jump(to, (uintptr_t)to, end) ? original : 0;
}

/* One store, so that a thread that is entering the function sees all of the jump or none. */
static void store_at_once(uintptr_t address, const uint8_t *bytes, size_t length)
{
    typedef uint64_t __attribute__((aligned(1))) unaligned_word;
    uintptr_t line_end = round_up(address + length, 64);
    uintptr_t start = address + 8 > line_end ? line_end - 8 : address;
    uint64_t word = *(volatile unaligned_word *)start;
    __builtin_memcpy((uint8_t *)&word + (address - start), bytes, length);
    *(volatile unaligned_word *)start = word;
}

bool detour_install(const struct detour *detour, const uint8_t *thunk)
{
    uint8_t jump[JUMP_BYTES];
    uintptr_t from = detour->springboard ? detour->springboard : detour->entry;
    struct instruction padding;

    /* A neighbour's detour may have taken the same padding since the plan was made. */
    uintptr_t spare = detour->springboard ? from : from + detour->moved_bytes;
    for (; spare < from + JUMP_BYTES; spare = padding.next)
        if (!instruction_decode(spare, round_up(spare + 1, 16), &padding) ||
            !instruction_is_padding(&padding))
            return false;
    if (!encode_jump(jump, from, (uintptr_t)thunk))
        return false;
    store_at_once(from, jump, JUMP_BYTES);
    if (detour->springboard) {
        uint8_t hop[] = { OPCODE_SHORT_JUMP, (uint8_t)(from - detour->entry - SHORT_JUMP_BYTES) };
        store_at_once(detour->entry, hop, sizeof hop);
    }
    return true;
}
