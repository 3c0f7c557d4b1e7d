/* The code half of shared/query.h. No code is classified here. */
#include "shared/query.h"

struct code_facts query_code(uint32_t machine, const uint8_t code[SAMPLE_CODE_BYTES])
{
    (void)machine;
    (void)code;
    return (struct code_facts){ .kind = CODE_UNKNOWN };
}
