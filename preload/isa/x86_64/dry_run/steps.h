/* An instruction in the few terms that a dry run needs. */
#ifndef TACHO_ISA_X86_64_DRY_RUN_STEPS_H
#define TACHO_ISA_X86_64_DRY_RUN_STEPS_H

#include "isa/instruction.h"

enum __attribute__((packed)) operation {
    DO_UNKNOWN,
    DO_END,
    /* These have one source, */
    DO_MOVE,
    DO_MOVE_SIGNED,
    DO_FILL_WITH_SIGN,
    DO_NOT,
    DO_NEGATE,
    /* and these two. */
    DO_ADD,
    DO_SUBTRACT,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_MULTIPLY,
    DO_SHIFT_LEFT,
    DO_SHIFT_RIGHT,
    DO_SHIFT_SIGNED,
    DO_ROTATE_LEFT,
    DO_ROTATE_RIGHT,
    /* The rest each have a way of their own. */
    DO_ADDRESS,
    DO_WIDE_MULTIPLY,
    DO_DIVIDE,
    DO_MOVE_IF,
    DO_SET_IF,
    DO_PUSH,
    DO_POP,
    DO_LEAVE,
    DO_CALL,
    DO_RETURN,
    DO_JUMP,
    DO_BRANCH,
    DO_VECTOR_MOVE,
    DO_VECTOR_WIDEN, /* two 32-bit lanes to 64 bits */
    DO_VECTOR_EXTRACT,
    DO_VECTOR_BROADCAST,
    DO_COMPARE_FLOATS,
};

enum { NO_REGISTER = -1 };

struct operand {
    enum __attribute__((packed)) { IS_ABSENT, IS_GENERAL, IS_VECTOR, IS_MEMORY, IS_CONSTANT } kind;
    uint8_t number, bytes;
};

struct step {
    uintptr_t address, next;
    uint64_t constant; /* or its target */
    struct memory_operand {
        uint64_t displacement; /* with the PC, if it is relative to that */
        int16_t base, index;
        uint8_t scale, bytes; /* the second is 0 unless it loads or stores */
        uint8_t index_bytes;  /* of each lane, if the index is a vector */
        bool stores, is_unknown;
    } memory;
    struct operand result, sources[2];
    enum operation operation;
    uint8_t lane_bytes; /* if it is done on each lane of a vector, or broadcasts one */
    uint8_t site;       /* see struct dry_access */
    uint8_t condition;
    bool sets_flags;
    uint32_t general_written, vectors_written; /* a bit for each register */
};

/* From a copy of the bytes that lie at this address. One that cannot be decoded ends the run. */
struct step step_decode(uintptr_t address, const uint8_t *code, size_t size);

#endif
