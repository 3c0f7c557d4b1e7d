/* The code half of abi/query.h. Kinds of code are x86-64 only. */
#include "abi/query.h"

struct code_facts query_code(uint32_t machine, const uint8_t code[RECORD_CODE_BYTES])
{
    (void)machine;
    (void)code;
    return (struct code_facts){ .kind = CODE_UNKNOWN };
}
