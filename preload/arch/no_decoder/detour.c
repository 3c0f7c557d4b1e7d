/* No function is diverted here: detour_prepare refuses, and the rest refuse after it. */
#include "arch/detour.h"

#include "arch/no_decoder/reason.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

const char *detour_prepare(void)
{
    return NO_DECODER_REASON;
}

bool detour_survey_begin(struct detour_survey *survey, const struct module *module, bool whole)
{
    return false;
}

void detour_survey_end(struct detour_survey *survey)
{
}

const char *detour_plan(struct detour_survey *survey, uintptr_t entry, size_t size,
                        struct detour *detour)
{
    return detour_prepare();
}

uintptr_t detour_write_thunk(const struct detour *detour, uint8_t *thunk, const void *tag,
                             struct moved_code *moved)
{
    return 0;
}

struct patch detour_entry_patch(const struct detour *detour, const uint8_t *thunk)
{
    return (struct patch){ 0 };
}

const char *detour_install(const struct detour *detour, const uint8_t *thunk, bool may_be_running)
{
    return detour_prepare();
}

uint64_t diverted_real_argument(bool is_second)
{
    return 0;
}

uintptr_t detour_return_stub(uintptr_t return_address)
{
    return 0;
}

uintptr_t detour_stub_return_address(uintptr_t stub)
{
    return 0;
}

bool detour_stub_origin(uintptr_t address, struct code_place *place)
{
    return false;
}

bool detour_is_stub_code(uintptr_t address)
{
    return false;
}

/* NOLINTEND(misc-unused-parameters) */
