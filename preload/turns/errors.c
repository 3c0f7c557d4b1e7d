#include "turns/errors.h"

#include "base/ratio.h"

enum { UNTESTED_ERROR = RATIO_ONE / 4 };

static uint64_t estimated, timed, latest_doubt;
static unsigned __int128 variance;

void errors_add(const struct estimate_check *check, uint64_t ratio, uint64_t doubt)
{
    uint64_t miss = check->predicted > check->counted ? check->predicted - check->counted
                                                      : check->counted - check->predicted;
    miss = ratio_times(ratio, miss);
    variance += (unsigned __int128)miss * miss;
    estimated += ratio_times(ratio, (check->predicted + check->counted) / 2);
    timed += ratio_times(ratio, check->timed);
    latest_doubt = doubt;
}

static uint64_t root_of(unsigned __int128 square)
{
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
        root |= (unsigned __int128)(root | bit) * (root | bit) <= square ? bit : 0;
    return root;
}

uint32_t errors_total(void)
{
    if (!estimated)
        return UNTESTED_ERROR;
    uint64_t common = ratio_times(latest_doubt, timed);
    uint64_t error =
        ratio_of(root_of(4 * variance + (unsigned __int128)common * common), estimated);
    return error < RATIO_ONE ? (uint32_t)error : RATIO_ONE;
}
