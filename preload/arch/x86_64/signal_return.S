/* Unwinders know a signal frame by these very instructions, where they find no unwind entry. */
#include <sys/syscall.h>

    .text
    nop /* they look up the byte before a return address */
    .globl cpu_signal_return
    .hidden cpu_signal_return
    .type cpu_signal_return, @function
cpu_signal_return:
    movq $SYS_rt_sigreturn, %rax
    syscall
    .size cpu_signal_return, . - cpu_signal_return

    .section .note.GNU-stack, "", @progbits
