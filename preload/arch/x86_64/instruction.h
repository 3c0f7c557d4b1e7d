/* Decoding one x86-64 instruction, and writing it again at another address. */
#ifndef TACHO_ARCH_X86_64_INSTRUCTION_H
#define TACHO_ARCH_X86_64_INSTRUCTION_H

#include "base/memory.h"

#include <Zydis/Zydis.h>

enum { JUMP_BYTES = 5, SHORT_JUMP_BYTES = 2, PUSH_BYTES = 6 };

enum {
    OPCODE_PUSH = 0x50,
    OPCODE_STORE = 0x89,
    OPCODE_LOAD = 0x8b,
    OPCODE_LEA = 0x8d,
    OPCODE_CALL = 0xe8,
    OPCODE_JUMP = 0xe9,
    OPCODE_SHORT_JUMP = 0xeb,
};

/* Registers, as instructions number them. */
enum { RBX = 3, RSP = 4, RBP = 5, R12 = 12 };

struct instruction {
    uintptr_t address, next;
    uintptr_t target; /* of a relative jump or call, else 0 */
    ZydisDecodedInstruction decoded;
    ZydisDecoderContext context; /* for decoding its operands */
};

/* Returns NULL or why there is no decoder. One thread at a time, which may be in a signal handler.
 */
const char *instruction_load_decoder(void);

/* Reads nothing at or past end. It allocates nothing, so a signal handler may call it. */
bool instruction_decode(uintptr_t address, uintptr_t end, struct instruction *instruction);

/* Returns how many there are, hidden ones included, or -1. */
int instruction_operands(const struct instruction *instruction,
                         ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]);

/* The number, from 0 for %rax to 15, of the general register that this is part of; else -1. */
int general_register_number(ZydisRegister part);

const char *instruction_mnemonic(const struct instruction *instruction);
bool instruction_falls_through(const struct instruction *instruction);
bool instruction_is_padding(const struct instruction *instruction);
bool is_rip_relative(const ZydisDecodedInstruction *decoded);

/* The address that it names relative to itself, or 0. */
uintptr_t instruction_operand_address(const struct instruction *instruction);

/* False for a locked one: old code jumps over the prefix while it has one thread. */
static inline bool instruction_can_be_replaced(const struct instruction *instruction)
{
    return !(instruction->decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK);
}

/* Returns NULL, or why it cannot run anywhere else. */
const char *instruction_immovable(const struct instruction *instruction);

/* The words that it puts on the stack, at most MOST_STACK_GROWTH. -1 if that is not all that it
 * does to the function's frame: it calls, or sets %rsp or a register that the caller keeps. */
enum { MOST_STACK_GROWTH = 120 };
int instruction_stack_growth(const struct instruction *instruction);

/* Writes code that does the same at `to`. A moved call pushes its original return address, in
 * PUSH_BYTES, and jumps. Returns the end of what was written, or NULL if an operand is out of reach
 * from there. */
uint8_t *instruction_move(const struct instruction *instruction, uint8_t *to);

/* Encodes a jump that will stand at `from`. False if the target is out of reach. */
bool encode_jump(uint8_t bytes[JUMP_BYTES], uintptr_t from, uintptr_t target);

#endif
