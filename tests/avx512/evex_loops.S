/* The loops of evex.c: void loop_NAME(struct state *state, long turns), and flops_NAME for a turn.
 * %rdx points to the middle of the state's memory. */
#include "registers.inc"

.macro begin name, flops:vararg
    .section .rodata
    .p2align 3
    .globl flops_\name
flops_\name:
    .quad \flops
    function loop_\name
    lea REGISTERS_BYTES+16384(%rdi), %rdx
    load_registers %rdi
.endm

.macro count_down
    sub $1, %rsi
    jnz 1b
.endm

.macro finish name
    store_registers %rdi
    vzeroupper
    ret
    end_function loop_\name
.endm

/* In a hooked function, a masked operation counts at its full width. */
begin masks, 16 + 8 + 16 + 1
1:  vfmadd231pd %zmm1, %zmm2, %zmm0{%k1}
    vmulpd %zmm0, %zmm3, %zmm4{%k2}{z}
    vaddps (%rdx), %zmm5, %zmm6{%k3}
    vaddsd %xmm1, %xmm7, %xmm7{%k7}
    knotw %k1, %k1
    vmovupd %zmm4, 64(%rdx){%k4}
    count_down
finish masks

begin broadcast, 16 + 16 + 4 + 2
1:  vfmadd231pd 8(%rdx){1to8}, %zmm1, %zmm0
    vaddps 4(%rdx){1to16}, %zmm2, %zmm3
    vaddpd -16(%rdx){1to4}, %ymm20, %ymm20
    vsubpd 1016(%rdx){1to2}, %xmm21, %xmm21
    count_down
finish broadcast

/* One-byte displacements are scaled by the operand's size. These lie at their limits. */
begin disp8, 8 * 4 + 4 + 1
1:  vaddpd 8128(%rdx), %zmm0, %zmm0
    vaddpd -8192(%rdx), %zmm1, %zmm1
    vaddpd 8192(%rdx), %zmm2, %zmm2
    vaddpd 8(%rdx), %zmm3, %zmm3
    vaddpd 4064(%rdx), %ymm17, %ymm17
    vaddsd 1016(%rdx), %xmm18, %xmm18
    count_down
finish disp8

/* A copy must adjust these displacements, some of which have an immediate after them. */
begin rip, 16 + 8 + 8
1:  vfmadd231pd constants(%rip), %zmm1, %zmm0
    vaddpd constants+72(%rip){1to8}, %zmm25, %zmm25
    vcmppd $1, constants+64(%rip), %zmm2, %k5
    vshuff64x2 $0x1b, constants(%rip), %zmm0, %zmm3
    vpternlogq $0x96, constants+8(%rip){1to8}, %zmm3, %zmm4
    vaddpd %zmm3, %zmm6, %zmm6{%k5}
    vextractf64x4 $1, %zmm6, state+REGISTERS_BYTES(%rip)
    kmovw indices(%rip), %k6
    count_down
finish rip

/* Bochs 2.7 takes an index register above 15 for an illegal instruction. */
begin gather, 16 + 8
    vmovdqa32 indices(%rip), %zmm14
1:  kxnorw %k0, %k0, %k1
    vgatherdpd (%rdx,%ymm14,8), %zmm17{%k1}
    vfmadd231pd %zmm17, %zmm1, %zmm0
    kxnorw %k0, %k0, %k2
    vgatherdpd 512(%rdx,%ymm14,8), %zmm3{%k2}
    vaddpd %zmm3, %zmm2, %zmm3
    kxnorw %k0, %k0, %k3
    vscatterdpd %zmm3, 512(%rdx,%ymm14,8){%k3}
    count_down
finish gather

/* The flags of the branch come from kortest, before the arithmetic. */
begin kortest, 16 + 8
    vpbroadcastq %rsi, %zmm28
    vpternlogq $255, %zmm29, %zmm29, %zmm29
1:  vpaddq %zmm29, %zmm28, %zmm28
    vptestmq %zmm28, %zmm28, %k1
    kortestb %k1, %k1
    vfmadd231pd %zmm1, %zmm2, %zmm0
    vaddpd %zmm1, %zmm3, %zmm3
    jnz 1b
finish kortest

/* Carry from kortest and zero from ktest cross the edges of several blocks. */
begin branches, 8 + 8 + 16 + 8
    kxnorw %k0, %k0, %k1
1:  kortestw %k1, %k1
    vaddpd %zmm1, %zmm0, %zmm0
    jz 2f
    vaddpd %zmm1, %zmm2, %zmm2
    jnc 2f
    sub $1, %rsi
    kmovq %rsi, %k2
    ktestq %k2, %k2
    vfmadd231pd %zmm1, %zmm3, %zmm4
    jc 2f
2:  vaddpd %zmm1, %zmm5, %zmm5
    jnz 1b
finish branches

begin high, 16 * 8
1:
    .irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vaddpd %zmm1, %zmm\n, %zmm\n
    .endr
    count_down
finish high

/* Here the bits that give the length give the rounding instead. */
begin rounding, 8 + 8 + 16 + 16 + 1
1:  vaddpd {rn-sae}, %zmm1, %zmm0, %zmm0
    vaddpd {rd-sae}, %zmm1, %zmm2, %zmm2
    vfmadd231pd {ru-sae}, %zmm1, %zmm3, %zmm4
    vaddps {rz-sae}, %zmm5, %zmm6, %zmm7
    vaddsd {rz-sae}, %xmm1, %xmm19, %xmm19
    count_down
finish rounding

begin kinds, 8 + 8 + 16 + 16 + 32 + 2
1:  vdivpd %zmm1, %zmm2, %zmm0
    vsqrtpd %zmm3, %zmm4
    vfmaddsub231pd %zmm1, %zmm2, %zmm5
    vfnmsub213pd %zmm1, %zmm2, %zmm6
    vfnmadd231ps %zmm1, %zmm2, %zmm7
    vfmadd231sd %xmm17, %xmm18, %xmm19
    count_down
finish kinds

/* Only the first four count. */
begin others, 4 * 8
1:  vaddpd %zmm1, %zmm0, %zmm0
    vrcp14pd %zmm0, %zmm2
    vrsqrt14pd %zmm0, %zmm3
    vmaxpd %zmm2, %zmm3, %zmm4
    vpaddq %zmm4, %zmm5, %zmm5
    vpmullq %zmm5, %zmm1, %zmm6
    vcompresspd %zmm0, %zmm7{%k1}
    vpermt2pd %zmm0, %zmm5, %zmm8
    vgetexppd %zmm0, %zmm9
    kaddw %k2, %k3, %k3
    count_down
finish others
