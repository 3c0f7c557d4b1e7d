/* Unwinders know a signal frame by these two instructions, where they find no unwind entry. */
#include <sys/syscall.h>

    .text
    .balign 4
    nop /* they look up the instruction before a return address */
    .globl cpu_signal_return
    .hidden cpu_signal_return
    .type cpu_signal_return, %function
cpu_signal_return:
    mov x8, SYS_rt_sigreturn
    svc 0
    .size cpu_signal_return, . - cpu_signal_return

    .section .note.GNU-stack, "", %progbits
