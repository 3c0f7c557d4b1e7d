/* Empty code for counted_code_test.c to fill. It is a library of its own, since the counter leaves
 * its own module alone. Every other slot has an entry in the unwind table, like compiled code. */
#include "code_slots.h"

    .text
    .balign SLOT_BYTES
    .globl first_code_slot
    .type first_code_slot, @function
slots:
    .rept SLOTS / 2
    .cfi_startproc
    .fill SLOT_BYTES - SLOT_TAIL_BYTES, 1, 0x90
    .cfi_endproc
    .fill SLOT_BYTES + SLOT_TAIL_BYTES, 1, 0x90
    .endr

first_code_slot:
    lea slots(%rip), %rax
    ret

    .globl first_table_slot
    .type first_table_slot, @function
first_table_slot:
    lea tables(%rip), %rax
    ret

    .bss
    .balign 8
tables:
    .skip SLOTS * TABLE_BYTES

    .section .note.GNU-stack, "", @progbits
