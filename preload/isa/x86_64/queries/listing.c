/* The part of shared/query.h that lists a function: what each instruction does, and its text. */
#include "isa/block_parts.h"
#include "isa/x86_64/instruction.h"
#include "loader/namespace.h"
#include "loader/private_library.h"
#include "shared/query.h"

#define FORMATTER_FUNCTIONS(X)   \
    X(ZydisFormatterInit)        \
    X(ZydisFormatterSetProperty) \
    X(ZydisFormatterFormatInstruction)

bool query_instruction(uint32_t machine, const uint8_t *code, size_t size, uint64_t address,
                       struct instruction_facts *facts)
{
    struct instruction instruction;
    if (!instruction_decode_for(machine, code, size, &instruction))
        return false;
    struct arithmetic arithmetic = arithmetic_of(&instruction);
    struct effects effects = effects_of(&instruction);
    *facts = (struct instruction_facts){
        .length = (uint8_t)(instruction.next - instruction.address),
        .end = block_end_by(&instruction),
        .is_padding = instruction_is_padding(&instruction),
        .is_masked = arithmetic.mask || arithmetic.is_on_tiles,
    };
    if (instruction.target && facts->end != END_STAY)
        facts->target = instruction.target - instruction.address + address;
    block_add_work(facts->work, &effects, &arithmetic);
    return true;
}

bool query_instruction_text(uint32_t machine, const uint8_t *code, size_t size, uint64_t address,
                            char *text, size_t room)
{
    static const char *const names[] = { FORMATTER_FUNCTIONS(FUNCTION_NAME) NULL };
    static struct {
        FORMATTER_FUNCTIONS(FUNCTION_POINTER)
    } zydis;
    static ZydisFormatter formatter;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct instruction instruction;
    if (!instruction_decode_for(machine, code, size, &instruction) ||
        instruction_operands(&instruction, operands) < 0)
        return false;
    if (!zydis.ZydisFormatterFormatInstruction) {
        if (!private_library_load(ZYDIS_SONAME, ZYDIS_DIRECTORY, names, &zydis))
            return false;
        zydis.ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
        zydis.ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
        zydis.ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                        ZYDIS_PADDING_DISABLED);
    }
    const ZydisDecodedInstruction *decoded = zydis_of(&instruction);
    return ZYAN_SUCCESS(zydis.ZydisFormatterFormatInstruction(
        &formatter, decoded, operands, decoded->operand_count_visible, text, room, address, NULL));
}
