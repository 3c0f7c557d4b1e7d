#include "arch/x86_64/live_patch.h"

#include <sys/mman.h>

enum { CACHE_LINE_BYTES = 64, OPEN_ACCESS = PROT_READ | PROT_WRITE };

static struct mapping opened; /* as the program has it */

struct patch live_patch_jump(uintptr_t address, unsigned length, uintptr_t target)
{
    struct patch patch = { .address = address };
    patch.length = encode_jump(patch.bytes, address, target) ? (uint8_t)length : 0;
    __builtin_memcpy(patch.replaced, (const void *)address, length);
    return patch;
}

struct patch live_patch_short_jump(uintptr_t address, uintptr_t target)
{
    struct patch patch = live_patch_jump(address, SHORT_JUMP_BYTES, target);
    patch.bytes[0] = OPCODE_SHORT_JUMP;
    patch.bytes[1] = (uint8_t)(target - address - SHORT_JUMP_BYTES);
    return patch;
}

static bool protect(int protection)
{
    return (opened.protection & OPEN_ACCESS) == OPEN_ACCESS ||
           !memory_protect(opened.pages.start, opened.pages.end - opened.pages.start, protection);
}

bool patch_open(struct span code, const struct mapping *mapping)
{
    if (mapping->is_shared || !mapping->pages.end)
        return false;
    opened = (struct mapping){ span_pages(span_within(code, mapping->pages)), mapping->protection,
                               false };
    if (protect(opened.protection | OPEN_ACCESS))
        return true;
    patch_close();
    return false;
}

void patch_close(void)
{
    if (opened.pages.end)
        protect(opened.protection);
    opened.pages.end = 0;
}

static bool exchange(uintptr_t address, unsigned length, const uint8_t *from, const uint8_t *to)
{
    uintptr_t last = address + length - 1, line_end = round_up(address + 1, CACHE_LINE_BYTES);
    uint64_t *word =
        (uint64_t *)(address + sizeof *word > line_end ? line_end - sizeof *word : address);
    uint64_t old, new;

    if (!span_has(opened.pages, address) || !span_has(opened.pages, last) ||
        !memory_reserve((void *)(address & -SMALL_PAGE)) ||
        !memory_is_equal((const void *)address, from, length))
        return false;
    /* Only a hook can cross a cache line, where the kernel may punish a locked write. */
    if (last >= line_end) {
        __builtin_memcpy((void *)address, to, length);
        return true;
    }
    __builtin_memcpy(&old, word, sizeof old);
    new = old;
    __builtin_memcpy((uint8_t *)&new + (address - (uintptr_t)word), to, length);
    __asm__ volatile("lock cmpxchg %2, (%1)" : "+a"(old) : "r"(word), "r"(new) : "cc", "memory");
    return memory_is_equal((const void *)address, to, length);
}

bool patch_write(const struct patch *patch)
{
    return patch->length && exchange(patch->address, patch->length, patch->replaced, patch->bytes);
}

bool patch_is_in_place(const struct patch *patch)
{
    return patch->length && memory_is_readable(patch->address) &&
           memory_is_readable(patch->address + patch->length - 1) &&
           memory_is_equal((const void *)patch->address, patch->bytes, patch->length);
}

/* A process that has lost /proc since it was patched still tells us whether it can write there. */
static struct mapping mapping_for_undoing(uintptr_t address, struct span code)
{
    struct mapping mapping;
    uintptr_t page = address & -SMALL_PAGE;
    if (mapping_around(span_pages(code), address, &mapping))
        return mapping;
    int protection = PROT_READ | PROT_EXEC | (memory_reserve((void *)page) ? PROT_WRITE : 0);
    return memory_is_readable(page)
               ? (struct mapping){ span_pages((struct span){ page, address + PATCH_BYTES }),
                                   protection, false }
               : (struct mapping){ 0 };
}

void patch_undo(const struct patch *patch, struct span code)
{
    if (!patch->length || (memory_is_readable(patch->address) && !patch_is_in_place(patch)))
        return;
    if (!span_has(opened.pages, patch->address)) {
        patch_close();
        struct mapping mapping = mapping_for_undoing(patch->address, code);
        patch_open(code, &mapping);
    }
    exchange(patch->address, patch->length, patch->bytes, patch->replaced);
}
