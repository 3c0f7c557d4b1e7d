#include "check/checkup.h"

const char *const kernel_names[KERNELS] = { "scalar", "neon", "avx2", "avx512" };
const unsigned kernel_bits[KERNELS] = { 0, 128, 256, 512 };
const char *const stage_names[STAGES] = { "alone", "together" };
const char *const width_names[WIDTHS] = { "scalar", "128", "256", "512" };

void checkup_free(struct checkup *checkup)
{
    list_each (ability, checkup->abilities)
        free(ability->detail);
    free(checkup->abilities.at);
    free(checkup->cpus.at);
    free(checkup->capacity.numa_nodes.at);
}

bool checkup_is_healthy(const struct checkup *checkup)
{
    return !findings_have_verdict(checkup->profile->findings);
}
