/* cpu_call_isolated(stack_top, function, argument): see cpu/cpu.h.
 * Without hooks, every caller is an ordinary function or a signal handler, so the calling
 * convention or the kernel already keeps the vector registers. */

    .text
    .balign 4
    .globl cpu_call_isolated
    .hidden cpu_call_isolated
    .type cpu_call_isolated, %function
cpu_call_isolated:
    .cfi_startproc
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    .cfi_def_cfa_register x29
    mrs x9, fpcr
    mrs x10, fpsr
    stp x9, x10, [x29, 16]

    msr fpcr, xzr
    and sp, x0, -16
    mov x0, x2
    blr x1
    mov sp, x29

    ldp x9, x10, [x29, 16]
    msr fpcr, x9
    msr fpsr, x10
    ldp x29, x30, [sp], 32
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
    .size cpu_call_isolated, . - cpu_call_isolated

    .section .note.GNU-stack, "", %progbits
