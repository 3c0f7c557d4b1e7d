#include "turns/switching.h"

#include "base/libc_kind.h"
#include "base/syscall.h"
#include "counting/clearance.h"
#include "counting/refusals.h"

#include <stdatomic.h>
#include <time.h>

enum { POLL_NS = 200000, MOST_POLLS = 50000 };

static _Atomic unsigned pauses;
static _Atomic bool is_switching;

bool switching_begin(void)
{
    struct code_area *area;
    is_switching = true;
    bool is_quiet = !pauses && loader_state()->r_state == RT_CONSISTENT;
    for (unsigned cursor = 0; is_quiet && (area = code_area_next(&cursor));)
        is_quiet = !memory_is_changing(area->code);
    is_switching = is_quiet;
    return is_quiet;
}

void switching_end(void)
{
    is_switching = false;
}

static bool takes_turns(const struct copy *copy)
{
    return copy->resting.end && !copy->is_retired;
}

/* Returns NULL, or why the area's code must be left alone from now on. */
static const char *switch_area(struct code_area *area, struct span code, bool rests)
{
    struct mapping mapping;
    bool is_done = true;
    if (area->stamp != NO_STAMP && !module_still_holds(area->code.start, area->stamp))
        return REFUSAL_CHANGED;
    if (!clearance_grant(area, code.start, false, &mapping) || mapping.pages.end < code.end)
        return area->refusal ? area->refusal : REFUSAL_CHANGED;
    for (struct copy *copy = area->newest_copy; !rests && copy; copy = copy->older)
        if (takes_turns(copy)) {
            if (!copy_is_current_within(copy, mapping.pages))
                return REFUSAL_CHANGED;
            is_done &= copy_switch_gates(copy, false);
        }
    if (!is_done || !patch_open(code, &mapping))
        return REFUSAL_PAGES;
    for (struct copy *copy = area->newest_copy; copy; copy = copy->older)
        is_done &= !takes_turns(copy) || copy_switch_original(copy, rests);
    patch_close();
    for (struct copy *copy = area->newest_copy; rests && copy; copy = copy->older)
        is_done &= !takes_turns(copy) || copy_switch_gates(copy, true);
    return is_done ? NULL : REFUSAL_CHANGED;
}

void switching_rest(bool rests)
{
    struct code_area *area;
    for (unsigned cursor = 0; (area = code_area_next(&cursor));) {
        struct span code = { UINTPTR_MAX, 0 };
        for (const struct copy *copy = area->newest_copy; copy; copy = copy->older)
            if (takes_turns(copy)) {
                code.start = copy->resting.start < code.start ? copy->resting.start : code.start;
                code.end = copy->resting.end > code.end ? copy->resting.end : code.end;
            }
        const char *refusal = code.end ? switch_area(area, code, rests) : NULL;
        if (refusal)
            code_area_retire(area, refusal);
    }
}

static bool add_points_to(struct code_area *area, struct copy *copy)
{
    enum { MOST_POINTS = 32 };
    static unsigned points;
    struct mapping mapping;
    bool has_added = false;
    for (struct block *block = copy->graph.blocks; block < copy->graph.blocks + copy->graph.count;
         block++) {
        if (!block->group || !block->would_be_point || block->has_no_site || block->patch.length ||
            points == MOST_POINTS || !clearance_grant(area, block->start, false, &mapping))
            continue;
        copy_patch_short_instruction(copy, block, &mapping);
        block->has_no_site = !block->patch.length;
        has_added |= block->patch.length;
        points++;
    }
    return has_added;
}

bool switching_add_points(void)
{
    bool has_added = false;
    struct code_area *area;
    for (unsigned cursor = 0; (area = code_area_next(&cursor));)
        for (struct copy *copy = area->newest_copy; copy; copy = copy->older)
            has_added |= takes_turns(copy) && add_points_to(area, copy);
    return has_added;
}

void switching_pause(void)
{
    pauses++;
    for (unsigned polls = 0; is_switching && polls < MOST_POLLS; polls++)
        sys_call(SYS_nanosleep, (&(struct timespec){ 0, POLL_NS }), NULL);
}

/* A destructor may have forked. */
void switching_resume(void)
{
    for (unsigned count = pauses;
         count && !atomic_compare_exchange_weak(&pauses, &count, count - 1);)
        continue;
}

void switching_after_fork(void)
{
    pauses = 0;
    is_switching = false;
}
