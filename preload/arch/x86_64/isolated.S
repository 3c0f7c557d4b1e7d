/* cpu_call_isolated(stack_top, function, argument): see arch/cpu.h. */

#define SAVED_STATE 0xe7      /* x87, SSE, AVX and AVX-512; no code of ours touches AMX or PKRU */
#define SAVE_AREA_BYTES 2752  /* where the standard format ends for those */
#define XSAVE_HEADER 512

    .text
    .globl cpu_call_isolated
    .hidden cpu_call_isolated
    .type cpu_call_isolated, @function
cpu_call_isolated:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $SAVE_AREA_BYTES, %rdi
    and $-64, %rdi
    mov %rdi, %rsp
    mov %rdx, %rdi

    cmpb $0, cpu_has_xsave(%rip)
    je 2f
    /* XSAVE leaves part of the header as it finds it, and XRSTOR faults unless that is zero. */
    mov $56, %eax
1:  movq $0, XSAVE_HEADER(%rsp, %rax)
    sub $8, %eax
    jns 1b
    mov $SAVED_STATE, %eax
    xor %edx, %edx
    xsave64 (%rsp)
    jmp 3f
2:  fxsave64 (%rsp)

3:  fninit
    ldmxcsr default_mxcsr(%rip)
    call *%rsi

    cmpb $0, cpu_has_xsave(%rip)
    je 4f
    mov $SAVED_STATE, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp 5f
4:  fxrstor64 (%rsp)

5:  leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
    .size cpu_call_isolated, . - cpu_call_isolated

    .section .rodata
    .balign 4
default_mxcsr:
    .long 0x1f80

    .section .note.GNU-stack, "", @progbits
