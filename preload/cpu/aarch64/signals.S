/* The ways into and out of signal handlers. */
#include "cpu/signal_relay.h"

#include <sys/syscall.h>

#define BRANCH_TARGET hint 34

    .text
    .balign 4
    .globl cpu_signal_return, cpu_sample_entry, signal_relays
    .hidden cpu_signal_return, cpu_sample_entry, signal_relays, signal_relay_handlers

/* Unwinders know a signal frame by these two instructions, where they find no unwind entry. */
    nop /* they look up the instruction before a return address */
    .type cpu_signal_return, %function
cpu_signal_return:
    mov x8, SYS_rt_sigreturn
    svc 0
    .size cpu_signal_return, . - cpu_signal_return

    .type cpu_sample_entry, %function
cpu_sample_entry:
    .cfi_startproc
    BRANCH_TARGET
    b cpu_sample_arrived
    .cfi_endproc
    .size cpu_sample_entry, . - cpu_sample_entry

/* The kernel's frame begins with the signal's information and the context, though only with
 * SA_SIGINFO does it pass their addresses. Any other caller is a handler that passes its signal on.
 * The frame pointer leads into that frame too. */
#define CONTEXT 128
#define FIRST_RECORD (CONTEXT + 464)
#define FPSIMD_MAGIC 0x46508001
    .balign SIGNAL_RELAY_BYTES
    .type signal_relays, %function
signal_relays:
    .cfi_startproc
    .set relay, 0
    .rept SIGNAL_RELAYS
    BRANCH_TARGET
    adrp x16, signal_relay_handlers + 8 * relay
    ldr x16, [x16, :lo12:signal_relay_handlers + 8 * relay]
    b .Lrelay
    .set relay, relay + 1
    .endr
.Lrelay:
    ldr w9, [sp, FIRST_RECORD]
    movz w10, FPSIMD_MAGIC >> 16, lsl 16
    movk w10, FPSIMD_MAGIC & 0xffff
    cmp w9, w10
    b.ne 1f
    mov x1, sp
    add x2, sp, CONTEXT
    stp x16, x30, [sp, -48]!
    .cfi_def_cfa_offset 48
    .cfi_offset x30, -40
    stp x0, x1, [sp, 16]
    str x2, [sp, 32]
    bl signal_relayed
    mov x9, x0
    ldr x2, [sp, 32]
    ldp x0, x1, [sp, 16]
    ldp x16, x30, [sp], 48
    .cfi_def_cfa_offset 0
    .cfi_restore x30
    add x1, x1, x9
    add x2, x2, x9
    add x29, x29, x9
    add sp, sp, x9
1:  br x16
    .cfi_endproc
    .size signal_relays, . - signal_relays

    .section .note.GNU-stack, "", %progbits
