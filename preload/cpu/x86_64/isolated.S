/* cpu_call_isolated(stack_top, function, argument): see cpu/cpu.h. */

#define SAVED_STATE 0xe7      /* x87, SSE, AVX and AVX-512; no code of ours touches AMX or PKRU */
#define SAVE_AREA_BYTES 2752  /* where the standard format ends for those */
#define XSAVE_HEADER 512

/* Valgrind takes a short move of %rsp for a frame that comes or goes, and memcheck then reports
 * every use of the memory between. So the target of each switch is registered as a stack while it
 * is needed.
 *
 * Reports are off meanwhile, because memcheck does not replace the second C library's string
 * functions, which read past the end of a string.
 *
 * A request is six words, kept above the save area together with the work stack's id. */
#define REQUEST SAVE_AREA_BYTES
#define WORK_STACK_ID (REQUEST + 48) /* 0 without Valgrind */
#define KEPT_BYTES (WORK_STACK_ID + 8)
#define RUNNING_ON_VALGRIND 0x1001
#define STACK_REGISTER 0x1501
#define STACK_DEREGISTER 0x1502
#define CHANGE_ERROR_DISABLEMENT 0x1801

/* With the save area at %r8. Answers in %rdx, and changes %rax. On a real CPU it does no more. */
.macro ask_valgrind request, first, second
    movq $\request, REQUEST(%r8)
    movq \first, REQUEST + 8(%r8)
    movq \second, REQUEST + 16(%r8)
    lea REQUEST(%r8), %rax
    rol $3, %rdi
    rol $13, %rdi
    rol $61, %rdi
    rol $51, %rdi
    xchg %rbx, %rbx
.endm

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
    lea -KEPT_BYTES(%rdi), %r8
    and $-64, %r8
    mov %rdx, %rdi
    xor %edx, %edx
    ask_valgrind RUNNING_ON_VALGRIND, $0, $0
    mov %rdx, WORK_STACK_ID(%r8)
    test %rdx, %rdx
    jnz .Lenter_under_valgrind
    mov %r8, %rsp

.Lentered:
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

5:  mov %rsp, %r8
    cmpq $0, WORK_STACK_ID(%r8)
    jne .Lleave_under_valgrind
.Lleave:
    .cfi_remember_state
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_restore_state

.Lenter_under_valgrind:
    ask_valgrind CHANGE_ERROR_DISABLEMENT, $1, $0
    ask_valgrind STACK_REGISTER, %r8, %r8
    mov %rdx, WORK_STACK_ID(%r8)
    mov %r8, %rsp
    jmp .Lentered

.Lleave_under_valgrind:
    ask_valgrind STACK_REGISTER, %rbp, %rbp
    mov %rbp, %rsp
    ask_valgrind STACK_DEREGISTER, %rdx, $0
    mov WORK_STACK_ID(%r8), %rdx
    ask_valgrind STACK_DEREGISTER, %rdx, $0
    ask_valgrind CHANGE_ERROR_DISABLEMENT, $-1, $0
    /* Setting %rsp once more lets Valgrind find the caller's own stack again. */
    jmp .Lleave
    .cfi_endproc
    .size cpu_call_isolated, . - cpu_call_isolated

    .section .rodata
    .balign 4
default_mxcsr:
    .long 0x1f80

    .section .note.GNU-stack, "", @progbits
