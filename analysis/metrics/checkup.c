#include "metrics/checkup.h"

const char *const kernel_names[KERNELS] = { "scalar", "neon", "avx2", "avx512" };
const char *const stage_names[STAGES] = { "alone", "together" };

void checkup_free(struct checkup *checkup)
{
    list_each (ability, checkup->abilities)
        free(ability->detail);
    free(checkup->abilities.at);
    free(checkup->cpus.at);
}

bool checkup_is_healthy(const struct checkup *checkup)
{
    list_each (finding, checkup->profile->findings)
        if (finding->level == FINDING_VERDICT)
            return false;
    return true;
}
