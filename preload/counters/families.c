#include "counters/families.h"

#include <stdio.h>
#include <string.h>

/* Masks of equal weight share a counter: five cover both precisions and all widths.
 * These events count a fused multiply-add twice. */
#define FP_ARITH "FP_ARITH_INST_RETIRED:"
#define FP_ARITH_UP_TO_256                                                              \
    { { FP_ARITH "4_FLOPS", FP_ARITH "128B_PACKED_SINGLE:256B_PACKED_DOUBLE" },         \
      4,                                                                                \
      "256-bit double and 128-bit single" },                                            \
        { { FP_ARITH "SCALAR", FP_ARITH "SCALAR_DOUBLE:SCALAR_SINGLE" }, 1, "scalar" }, \
    {                                                                                   \
        { FP_ARITH "128B_PACKED_DOUBLE" }, 2, "128-bit double"                          \
    }

static const struct flop_event avx2_flops[] = {
    FP_ARITH_UP_TO_256,
    { { FP_ARITH "256B_PACKED_SINGLE" }, 8, "256-bit single" },
    { { NULL }, 0, NULL },
};

static const struct flop_event avx512_flops[] = {
    { { FP_ARITH "8_FLOPS", FP_ARITH "256B_PACKED_SINGLE:512B_PACKED_DOUBLE" },
      8,
      "512-bit double and 256-bit single" },
    FP_ARITH_UP_TO_256,
    { { FP_ARITH "512B_PACKED_SINGLE" }, 16, "512-bit single" },
    { { NULL }, 0, NULL },
};

static const struct flop_event sandy_bridge_flops[] = {
    { { "SIMD_FP_256:PACKED_DOUBLE" }, 4, "256-bit double" },
    { { "FP_COMP_OPS_EXE:SSE_SCALAR_DOUBLE:SSE_FP_SCALAR_SINGLE" }, 1, "scalar" },
    { { "FP_COMP_OPS_EXE:SSE_FP_PACKED_DOUBLE" }, 2, "128-bit double" },
    { { "SIMD_FP_256:PACKED_SINGLE" }, 8, "256-bit single" },
    { { "FP_COMP_OPS_EXE:SSE_PACKED_SINGLE" }, 4, "128-bit single" },
    { { NULL }, 0, NULL },
};

#define EVERY_KIND "both precisions at every width"

static const struct flop_event zen1_flops[] = {
    { { "RETIRED_SSE_AVX_OPERATIONS:DP_MULT_ADD_FLOPS:DP_DIV_FLOPS:DP_MULT_FLOPS:DP_ADD_SUB_FLOPS:"
        "SP_MULT_ADD_FLOPS:SP_DIV_FLOPS:SP_MULT_FLOPS:SP_ADD_SUB_FLOPS" },
      1,
      EVERY_KIND },
    { { NULL }, 0, NULL },
};

static const struct flop_event zen_flops[] = {
    { { "RETIRED_SSE_AVX_FLOPS:ANY" }, 1, EVERY_KIND },
    { { NULL }, 0, NULL },
};

static const struct flop_event preset_flops[] = {
    { { "PAPI_DP_OPS" }, 1, "double precision" },
    { { "PAPI_SP_OPS" }, 1, "single precision" },
    { { NULL }, 0, NULL },
};

#define INTEL "UNHALTED_CORE_CYCLES", "UNHALTED_REFERENCE_CYCLES", "INSTRUCTIONS_RETIRED"
#define ZEN(ref_cycles) "CYCLES_NOT_IN_HALT", ref_cycles, "RETIRED_INSTRUCTIONS"

static const struct family families[] = {
    { " snb snb_ep ivb ivb_ep ", INTEL, sandy_bridge_flops,
      "Sandy Bridge and Ivy Bridge count operations as they are issued, and again when reissued" },
    { " hsw hsw_ep ", INTEL, NULL, NULL },
    { " bdw bdw_ep skl adl_glc ", INTEL, avx2_flops, NULL },
    { " skx clx icl icx spr emr gnr ", INTEL, avx512_flops, NULL },
    { " amd64_fam17h amd64_fam17h_zen1 ", ZEN(NULL), zen1_flops, NULL },
    { " amd64_fam17h_zen2 amd64_fam19h_zen3 ", ZEN(NULL), zen_flops, NULL },
    { " amd64_fam19h_zen4 amd64_fam1ah_zen5 ", ZEN("P0_FREQ_CYCLES_NOT_IN_HALT"), zen_flops, NULL },
};

static const struct family any_other = { "", NULL, NULL, NULL, preset_flops, NULL };

const struct family *family_of(const char *pmu)
{
    char key[64];
    snprintf(key, sizeof key, " %s ", pmu);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strstr(families[i].pmus, key))
            return &families[i];
    return &any_other;
}
