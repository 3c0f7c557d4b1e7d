/* The ways into and out of signal handlers. */
#include "cpu/signal_relay.h"

#include <sys/syscall.h>

    .text
    .globl cpu_signal_return, cpu_sample_entry, signal_relays
    .hidden cpu_signal_return, cpu_sample_entry, signal_relays, signal_relay_handlers

/* Unwinders know a signal frame by these very instructions, where they find no unwind entry. */
    nop /* they look up the byte before a return address */
    .type cpu_signal_return, @function
cpu_signal_return:
    movq $SYS_rt_sigreturn, %rax
    syscall
    .size cpu_signal_return, . - cpu_signal_return

/* A handler starts with the right to protection key 0 alone, though its stack and the thread's
 * storage may have another. The return from the signal brings the thread's own rights back. */
    .type cpu_sample_entry, @function
cpu_sample_entry:
    .cfi_startproc
    endbr64
    cmpb $0, cpu_has_protection_keys(%rip)
    je cpu_sample_arrived
    mov %rdx, %r8
    xor %eax, %eax
    xor %ecx, %ecx
    xor %edx, %edx
    wrpkru
    mov %r8, %rdx
    jmp cpu_sample_arrived
    .cfi_endproc
    .size cpu_sample_entry, . - cpu_sample_entry

/* The kernel puts the context just above the return address. Any other caller is a handler that
 * passes its signal on. */
    .balign SIGNAL_RELAY_BYTES
    .type signal_relays, @function
signal_relays:
    .cfi_startproc
    .set relay, 0
    .rept SIGNAL_RELAYS
    endbr64
    mov signal_relay_handlers + 8 * relay(%rip), %r11
    .byte 0xe9 /* jmp, in its long form */
    .long .Lrelay - . - 4
    .set relay, relay + 1
    .endr
.Lrelay:
    lea 8(%rsp), %rax
    cmp %rax, %rdx
    jne 1f
    .irp register, r11, rdi, rsi, rdx, rdx
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    call signal_relayed
    .irp register, rdx, rdx, rsi, rdi, r11
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    add %rax, %rsi
    add %rax, %rdx
    add %rax, %rsp
1:  xor %eax, %eax
    jmp *%r11
    .cfi_endproc
    .size signal_relays, . - signal_relays

    .section .note.GNU-stack, "", @progbits
