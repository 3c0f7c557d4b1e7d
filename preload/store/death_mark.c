#include "store/death_mark.h"

#include "base/memory.h"
#include "base/own_memory.h"
#include "base/syscall.h"
#include "store/store.h"

#include <linux/futex.h>
#include <sys/mman.h>

static bool is_forgone;
static char *untouched_header;
static _Thread_local struct robust_list_head *armed_list;

void death_mark_forgo(void)
{
    is_forgone = true;
}

static struct robust_list *entry_of_mark(void)
{
    return (struct robust_list *)(untouched_header + offsetof(struct record_header, death_mark) -
                                  armed_list->futex_offset);
}

static void leave_list(void)
{
    if (armed_list && armed_list->list_op_pending == entry_of_mark())
        armed_list->list_op_pending = NULL;
    armed_list = NULL;
}

/* The mapping shows a parent's record, or a file that has been handed over. */
void death_mark_reset(void)
{
    leave_list();
    if (untouched_header)
        memory_unmap(untouched_header, SMALL_PAGE);
    untouched_header = NULL;
}

/* A vfork child has no list. */
void death_mark_arm(uint32_t tid)
{
    struct robust_list_head *list = NULL;
    size_t list_bytes;
    if (untouched_header || is_forgone || tid != store_header()->pid ||
        sys_call(SYS_get_robust_list, 0, &list, &list_bytes) || !list || list->list_op_pending)
        return;
    long start = sys_call(SYS_mremap, store_header(), 0, SMALL_PAGE, MREMAP_MAYMOVE);
    is_forgone = start < 0;
    if (is_forgone)
        return;
    own_memory_add((uintptr_t)start, SMALL_PAGE);
    untouched_header = (char *)start;
    armed_list = list;
    store_header()->death_mark = tid;
    list->list_op_pending = entry_of_mark();
}

/* The kernel leaves a word alone unless it holds the dying thread's id. */
void death_mark_disarm(void)
{
    store_header()->death_mark = 0;
    leave_list();
}
