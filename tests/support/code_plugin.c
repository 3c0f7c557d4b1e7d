#include "own_code.h"
#include "plugin.h"

int plugin_protect(void *start, size_t bytes, int protection)
{
    volatile int result = mprotect(start, bytes, protection); /* a tail call would hide us */
    return result;
}

ASM_FUNCTION_WITH_TABLE(plugin_loop,
                        "xorps %xmm0, %xmm0; 1:" ASM_ADD_OPERAND "dec %rsi; jnz 1b; ret");

/* The blocks lie far apart, so that writing to them all takes a while. */
ASM_FUNCTION_WITH_TABLE(plugin_brief_blocks, "xorps %xmm0, %xmm0; .rept 2000;" ASM_ADD_OPERAND
                                             "jmp 1f; .balign 256, 0xcc; 1: nop; .endr; ret");
