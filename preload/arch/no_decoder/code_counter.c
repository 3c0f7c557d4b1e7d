/* No code is counted here: code_counter_start refuses, and the rest is never called. */
#include "arch/code_counter.h"

#include "arch/no_decoder/reason.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

_Thread_local struct code_counters code_counters;
_Atomic bool code_counter_has_copies;

const char *code_counter_start(unsigned kinds, bool is_thorough)
{
    return NO_DECODER_REASON;
}

struct sampled_code code_counter_observe(uintptr_t pc, const uint8_t *code, enum code_use use)
{
    return (struct sampled_code){ 0 };
}

uintptr_t code_counter_data_address(const ucontext_t *context, unsigned turn)
{
    return 0;
}

void code_counter_weigh_lanes(const ucontext_t *context)
{
}

void code_counter_withdraw_brief_blocks(uintptr_t pc)
{
}

void code_counter_look_for_debugger(void)
{
}

void code_counter_leave(ucontext_t *context, const struct code_place *place)
{
}

void code_counter_leave_if_retired(ucontext_t *context)
{
}

bool code_counter_has_patched(const struct code_place *place)
{
    return false;
}

bool code_counter_notice_thread_pointer(void)
{
    return false;
}

bool code_counter_minds(const struct memory_change *change)
{
    return false;
}

bool code_counter_prepare_for(const struct memory_change *change)
{
    return false;
}

void code_counter_vacate(struct span pages)
{
}

bool code_counter_restore(const struct code_place *place)
{
    return false;
}

void code_counter_retire_all(void)
{
}

/* NOLINTEND(misc-unused-parameters) */
