#include "arch/x86_64/arithmetic.h"

#include "base/text.h"

struct operation {
    const char *stem;
    unsigned per_lane;
};

static const struct operation operations[] = {
    { "add", 1 },  { "sub", 1 }, { "mul", 1 },   { "div", 1 },   { "sqrt", 1 },   { "hadd", 1 },
    { "hsub", 1 }, { "dp", 2 },  { "fmadd", 2 }, { "fmsub", 2 }, { "fnmadd", 2 }, { "fnmsub", 2 },
};

/* The mnemonic says it all: [v] operation [order] {p,s} {s,d}, as in vfmadd231pd. */
struct arithmetic arithmetic_of(const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    const char *name = instruction_mnemonic(instruction);
    size_t length = text_length(name);
    if (length < 4 || decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT)
        return (struct arithmetic){ 0 };
    char shape = name[length - 2], precision = name[length - 1];
    if ((shape != 'p' && shape != 's') || (precision != 's' && precision != 'd'))
        return (struct arithmetic){ 0 };

    unsigned bits = shape == 's' ? 0 : name[0] == 'v' ? decoded->avx.vector_length : 128;
    unsigned lanes = bits ? bits / (precision == 's' ? 32 : 64) : 1;
    bool is_masked = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && decoded->raw.evex.aaa;
    name += name[0] == 'v';
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (text_begins_with(name, operations[i].stem))
            return (struct arithmetic){ lanes * operations[i].per_lane, bits, precision == 's',
                                        is_masked };
    return (struct arithmetic){ 0 };
}
