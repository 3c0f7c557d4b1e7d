#include "report/phases/peaks.h"

#include "shared/vocabulary.h"
#include "util/list.h"

#include <math.h>
#include <string.h>

enum { INTEL_CORE = 6, ZEN_1_AND_2 = 0x17, ARM = 0x41, FUJITSU = 0x46 };
enum { MAX_MODELS = 7 };

#define INTEL "GenuineIntel", INTEL_CORE
#define AMD "AuthenticAMD"

/* The first entry that has a model is that model's. */
static const struct core {
    const char *pmu; /* libpfm's name, or its start */
    struct peak peak;
    const char *vendor;
    uint32_t family;
    uint32_t models[MAX_MODELS]; /* none stands for the whole family */
} cores[] = {
    { "snb", { 8, 8 }, INTEL, { 0x2a, 0x2d } },
    { "ivb", { 8, 8 }, INTEL, { 0x3a, 0x3e } },
    { "hsw", { 16, 16 }, INTEL, { 0x3c, 0x3f, 0x45, 0x46 } },
    { "bdw", { 16, 16 }, INTEL, { 0x3d, 0x47, 0x4f, 0x56 } },
    { "skl", { 16, 16 }, INTEL, { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 } },
    { "skx", { 32, 32 }, INTEL, { 0x55 } },
    { "clx", { 32, 32 }, INTEL, { 0x55 } },
    { "icx", { 32, 32 }, INTEL, { 0x6a, 0x6c } },
    { "icl", { 16, 16 }, INTEL, { 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0x9d, 0xa7 } },
    { "spr", { 32, 32 }, INTEL, { 0x8f } },
    { "emr", { 32, 32 }, INTEL, { 0xcf } },
    { "gnr", { 32, 32 }, INTEL, { 0xad, 0xae } },
    { "amd64_fam17h_zen1", { 8, 12 }, AMD, ZEN_1_AND_2, { 0x01, 0x08, 0x11, 0x18, 0x20 } },
    { "amd64_fam17h_zen2", { 16, 24 }, AMD, ZEN_1_AND_2, { 0 } },
    { "amd64_fam19h", { 16, 24 }, AMD, 0x19, { 0 } },
    { "amd64_fam1ah", { 32, 48 }, AMD, 0x1a, { 0 } },
    { "arm_n1", { 8, 8 }, "Arm", ARM, { 0xd0c } },
    { "arm_n2", { 8, 8 }, "Arm", ARM, { 0xd49 } },
    { "arm_n3", { 8, 8 }, "Arm", ARM, { 0xd8e } },
    { "arm_v1", { 16, 16 }, "Arm", ARM, { 0xd40 } },
    { "arm_v2", { 16, 16 }, "Arm", ARM, { 0xd4f } },
    { "arm_v3", { 16, 16 }, "Arm", ARM, { 0xd84 } },
    { "arm_a64fx", { 32, 32 }, "Fujitsu", FUJITSU, { 0x001 } },
};

static bool is_in(const struct core *core, const struct cpu_identity *cpu)
{
    bool has_model = !core->models[0];
    for (size_t i = 0; i < MAX_MODELS && core->models[i]; i++)
        has_model |= core->models[i] == cpu->model;
    return !strcmp(core->vendor, cpu->vendor) && core->family == cpu->family && has_model;
}

/* The model does not say how many units a Xeon or a Zen 5 has, and a hypervisor may claim any
 * model. But only Xeons from Sapphire Rapids on have AMX. */
static struct peak peak_of_cpu(const struct cpu_identity *cpu)
{
    double usual = cpu->features & CPU_ONE_512_BIT_UNIT                ? 16
                   : cpu->features & (CPU_TWO_512_BIT_UNITS | CPU_AMX) ? 32
                                                                       : 0;
    if (usual > 0)
        return (struct peak){ usual, strcmp(cpu->vendor, AMD) ? usual : 1.5 * usual };
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (is_in(&cores[i], cpu))
            return cores[i].peak;
    return (struct peak){ NAN, NAN };
}

/* libpfm goes by the model too, so its name adds nothing, unless it was told to take the CPU for
 * another or knows a model that we do not. */
struct peak peak_of(const char *pmu, const struct cpu_identity *cpu)
{
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (!strncmp(pmu, cores[i].pmu, strlen(cores[i].pmu)) && !is_in(&cores[i], cpu))
            return cores[i].peak;
    return peak_of_cpu(cpu);
}
