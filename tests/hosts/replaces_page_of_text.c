/* Maps other code over the second page of a hot loop that spans two, with no mprotect of its text.
 * arch: x86_64
 * threads: 6
 */
#include "own_code.h"

#include <sys/syscall.h>

enum { OPCODE_OFFSET = 2 };
enum { FIXED_MOVE = MREMAP_MAYMOVE | MREMAP_FIXED, FIXED_MAP = MAP_PRIVATE | MAP_FIXED };

/* Each step adds in both pages. */
generated_fn two_pages;

extern const uint8_t second_page[], second_page_end[];

START_NEW_PAGE();
__asm__(".pushsection .text; .skip 4096 - 16, 0xcc; .popsection");
ASM_FUNCTION_WITH_TABLE(two_pages, "xorps %xmm0, %xmm0; .skip 8, 0x90; 1:" ASM_ADD_OPERAND
                                   "second_page:" ASM_ADD_OPERAND "dec %rsi; jnz 1b; ret\n"
                                   "second_page_end:");
START_NEW_PAGE();

/* Holds the second page as it would be if it subtracted. */
static int file;

static void *map_other_version(void *hint)
{
    return mmap(hint, PAGE, RUNNABLE, MAP_PRIVATE, file, 0);
}

static void *by_mmap(void *page)
{
    return mmap(page, PAGE, RUNNABLE, FIXED_MAP, file, 0);
}

static void *by_mmap_syscall(void *page)
{
    return (void *)syscall(SYS_mmap, page, PAGE, RUNNABLE, FIXED_MAP, file, 0L);
}

static void *by_mremap(void *page)
{
    return mremap(map_other_version(NULL), PAGE, PAGE, FIXED_MOVE, page);
}

static void *by_mremap_syscall(void *page)
{
    return (void *)syscall(SYS_mremap, map_other_version(NULL), PAGE, PAGE, FIXED_MOVE, page);
}

static void *by_munmap_syscall(void *page)
{
    require("munmap", syscall(SYS_munmap, page, PAGE) == 0);
    return map_other_version(page);
}

static bool is_replaced(void *(*replace)(void *page))
{
    bool was_right = warms_up(two_pages, 2);
    require("replacing the page", replace(PAGE_OF(second_page)) == second_page);
    return was_right && steps_by(two_pages, 0);
}

int main(void)
{
    file = syscall(SYS_memfd_create, "text", 0);
    require("write", write(file, second_page, second_page_end - second_page) > 0);
    require("pwrite", pwrite(file, &(uint8_t){ GENERATED_SUBTRACT }, 1, OPCODE_OFFSET) == 1);
    CHECK_IN_CHILD("mmap", is_replaced(by_mmap));
    CHECK_IN_CHILD("mmap by syscall", is_replaced(by_mmap_syscall));
    CHECK_IN_CHILD("mremap", is_replaced(by_mremap));
    CHECK_IN_CHILD("mremap by syscall", is_replaced(by_mremap_syscall));
    CHECK_IN_CHILD("munmap by syscall", is_replaced(by_munmap_syscall));
    return verdict();
}
