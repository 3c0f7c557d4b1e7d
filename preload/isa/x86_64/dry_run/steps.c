#include "isa/x86_64/dry_run/steps.h"

#include "base/text.h"
#include "isa/x86_64/instruction.h"

static enum operation operation_by_name(ZydisMnemonic mnemonic)
{
#define AS(name, operation)                   \
    {                                         \
        ZYDIS_MNEMONIC_##name, DO_##operation \
    }
    static const struct {
        uint16_t mnemonic;
        enum operation operation;
    } known[] = {
        AS(MOV, MOVE),
        AS(MOVZX, MOVE),
        AS(MOVSX, MOVE_SIGNED),
        AS(MOVSXD, MOVE_SIGNED),
        AS(CDQE, MOVE_SIGNED),
        AS(CWDE, MOVE_SIGNED),
        AS(CDQ, FILL_WITH_SIGN),
        AS(CQO, FILL_WITH_SIGN),
        AS(NOT, NOT),
        AS(NEG, NEGATE),
        AS(ADD, ADD),
        AS(INC, ADD),
        AS(SUB, SUBTRACT),
        AS(DEC, SUBTRACT),
        AS(CMP, SUBTRACT),
        AS(AND, AND),
        AS(TEST, AND),
        AS(OR, OR),
        AS(XOR, XOR),
        AS(IMUL, MULTIPLY),
        AS(MUL, WIDE_MULTIPLY),
        AS(DIV, DIVIDE),
        AS(IDIV, DIVIDE),
        AS(SHL, SHIFT_LEFT),
        AS(SHLX, SHIFT_LEFT),
        AS(SHR, SHIFT_RIGHT),
        AS(SHRX, SHIFT_RIGHT),
        AS(SAR, SHIFT_SIGNED),
        AS(SARX, SHIFT_SIGNED),
        AS(ROL, ROTATE_LEFT),
        AS(ROR, ROTATE_RIGHT),
        AS(RORX, ROTATE_RIGHT),
        AS(LEA, ADDRESS),
        AS(PUSH, PUSH),
        AS(POP, POP),
        AS(LEAVE, LEAVE),
        AS(CALL, CALL),
        AS(RET, RETURN),
        AS(JMP, JUMP),
        AS(SYSCALL, END),
        AS(PMOVSXDQ, VECTOR_WIDEN),
        AS(VPMOVSXDQ, VECTOR_WIDEN),
        AS(PMOVZXDQ, VECTOR_WIDEN),
        AS(VPMOVZXDQ, VECTOR_WIDEN),
        AS(MOVD, VECTOR_EXTRACT),
        AS(VMOVD, VECTOR_EXTRACT),
        AS(MOVQ, VECTOR_EXTRACT),
        AS(VMOVQ, VECTOR_EXTRACT),
        AS(PEXTRD, VECTOR_EXTRACT),
        AS(VPEXTRD, VECTOR_EXTRACT),
        AS(PEXTRQ, VECTOR_EXTRACT),
        AS(VPEXTRQ, VECTOR_EXTRACT),
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].mnemonic == mnemonic)
            return known[i].operation;
    return DO_UNKNOWN;
}

/* The work on vectors by which compilers make a gather's addresses. Its numbers are taken to be
 * small enough that a product of half lanes is that of whole ones. */
static void take_lanes(struct step *step, const struct instruction *instruction)
{
    static const struct {
        char name[12];
        enum operation operation;
    } known[] = {
        { "vpadd", DO_ADD },
        { "vpsub", DO_SUBTRACT },
        { "vpmull", DO_MULTIPLY },
        { "vpmuld", DO_MULTIPLY },
        { "vpmulud", DO_MULTIPLY },
        { "vpsll", DO_SHIFT_LEFT },
        { "vpbroadcast", DO_VECTOR_BROADCAST },
    };
    const char *name = instruction_mnemonic(instruction);
    size_t length = text_length(name);
    char lane = name[length - 1];
    if ((lane != 'd' && lane != 'q') ||
        zydis_of(instruction)->avx.mask.mode > ZYDIS_MASK_MODE_DISABLED)
        return;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (text_length(known[i].name) == length - 1 && text_begins_with(name, known[i].name)) {
            step->operation = known[i].operation;
            step->lane_bytes = lane == 'd' ? 4 : 8;
        }
}

static enum operation operation_of(const struct instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = zydis_of(instruction);
    const char *name = instruction_mnemonic(instruction);
    enum operation named = operation_by_name(decoded->mnemonic);
    name += name[0] == 'v';
    if (named)
        return named == DO_MULTIPLY && decoded->operand_count_visible == 1 ? DO_WIDE_MULTIPLY
                                                                           : named;
    if (instruction->kind != INSTRUCTION_PLAIN)
        return instruction->kind == INSTRUCTION_BRANCH ? DO_BRANCH : DO_END;
    if (text_begins_with(name, "movdq") || text_begins_with(name, "movup") ||
        text_begins_with(name, "movap") ||
        (text_begins_with(name, "movs") && decoded->meta.category == ZYDIS_CATEGORY_DATAXFER))
        return DO_VECTOR_MOVE;
    if (text_begins_with(name + (name[0] == 'u'), "comis"))
        return DO_COMPARE_FLOATS;
    return decoded->meta.category == ZYDIS_CATEGORY_CMOV    ? DO_MOVE_IF
           : decoded->meta.category == ZYDIS_CATEGORY_SETCC ? DO_SET_IF
                                                            : DO_UNKNOWN;
}

static struct memory_operand memory_of(const struct instruction *instruction,
                                       const ZydisDecodedOperand *operand, uintptr_t next)
{
    bool is_gather = operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    return (struct memory_operand){
        (uint64_t)operand->mem.disp.value + (operand->mem.base == ZYDIS_REGISTER_RIP ? next : 0),
        (int16_t)general_register_number(operand->mem.base),
        (int16_t)(is_gather ? vector_register_number(operand->mem.index)
                            : general_register_number(operand->mem.index)),
        operand->mem.scale,
        (uint8_t)(operand_moves_data(instruction, operand) ? operand->size / 8 : 0),
        .index_bytes = (uint8_t)(!is_gather                          ? 0
                                 : zydis_of(instruction)->opcode & 1 ? 8
                                                                     : 4),
        .stores = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .is_unknown =
            operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS,
    };
}

static struct operand take_operand(struct step *step, const struct instruction *instruction,
                                   const ZydisDecodedOperand *operand)
{
    uint8_t bytes = (uint8_t)(operand->size / 8);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN)
            step->memory = memory_of(instruction, operand, step->next);
        return (struct operand){ IS_MEMORY, .bytes = bytes };
    }
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        step->constant = operand->imm.value.u + (operand->imm.is_relative ? step->next : 0);
        return (struct operand){ IS_CONSTANT, .bytes = sizeof step->constant };
    }
    ZydisRegister name =
        operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value : ZYDIS_REGISTER_NONE;
    int general = general_register_number(name), vector = vector_register_number(name);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        step->general_written |= general < 0 ? 0 : 1U << general;
        step->vectors_written |= vector < 0 ? 0 : 1U << vector;
    }
    if (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH)
        step->operation = DO_UNKNOWN;
    return (struct operand){ general >= 0  ? IS_GENERAL
                             : vector >= 0 ? IS_VECTOR
                                           : IS_ABSENT,
                             (uint8_t)(general >= 0 ? general : vector), bytes };
}

/* The first operand is a source too, unless it is only written. */
struct step step_decode(uintptr_t address, const uint8_t *code, size_t size)
{
    enum { MOST_OPERANDS = 3 };
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    struct instruction instruction;
    struct operand taken[MOST_OPERANDS] = { 0 };
    int count = instruction_decode((uintptr_t)code, (uintptr_t)code + size, &instruction)
                    ? instruction_operands(&instruction, operands)
                    : -1;
    if (count < 0)
        return (struct step){ address, .operation = DO_END };
    const ZydisDecodedInstruction *decoded = zydis_of(&instruction);
    struct step step = { address,
                         address + decoded->length,
                         .constant = 1,
                         .memory.is_unknown = true,
                         .operation = operation_of(&instruction),
                         .condition = (uint8_t)instruction.condition,
                         .sets_flags = instruction_sets_flags(&instruction) };
    take_lanes(&step, &instruction);
    for (int i = 0, kept = 0; i < count; i++) {
        struct operand operand = take_operand(&step, &instruction, &operands[i]);
        if (operand.kind && kept < MOST_OPERANDS)
            taken[kept++] = operand;
    }
    bool is_written = count && operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool is_read =
        count && operands->actions & (ZYDIS_OPERAND_ACTION_READ | ZYDIS_OPERAND_ACTION_CONDWRITE);
    step.result = is_written ? taken[0] : (struct operand){ 0 };
    step.sources[0] = taken[!is_read];
    step.sources[1] = taken[1 + !is_read];
    if (!step.sources[1].kind && step.operation >= DO_ADD && step.operation <= DO_ROTATE_RIGHT)
        step.sources[1] = (struct operand){ IS_CONSTANT, .bytes = sizeof step.constant };
    if (step.operation == DO_VECTOR_EXTRACT && step.sources[1].kind != IS_CONSTANT)
        step.constant = 0;
    return step;
}
