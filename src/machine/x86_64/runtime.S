/* The assembly functions of processor.h, and the runtime's vfork. */
#include <sys/syscall.h>

#define SAVED_STATE 0xe7 /* x87, SSE, AVX and AVX-512; nothing that we call uses AMX */
#define SAVE_AREA_SIZE 2688
#define SAVE_AREA_HEADER 512
#define SAVE_BY_XSAVE 1 /* as in enum save_method */
#define SAVE_ALL_YMM 3
#define YMM_IN_USE 0x04
#define ZMM_IN_USE 0x40

.macro begin_function name
        .globl \name
        .hidden \name
        .type \name, @function
\name:
        .cfi_startproc
        push %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov %rsp, %rbp
        .cfi_def_cfa_register %rbp
.endm

.macro end_function name
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size \name, . - \name
.endm

/* Only the first 16 vector registers hold arguments or results, or must be kept, in any calling convention. */
.macro store_vectors prefix, size
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        vmovaps %\prefix\number, \number * \size(%rsp)
.endr
.endm

.macro call_and_load prefix, size
        call *%r11
        vzeroupper
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        vmovaps \number * \size(%rsp), %\prefix\number
.endr
        jmp .Lrestored
.endm

.macro merge_vectors merge, prefix
.irp number, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \merge %\prefix\number, %\prefix\()0, %\prefix\()0
.endr
.endm

        .text

/* %rax is the function, %rdx its argument. */
begin_function partitur_call_preserving_registers
.irp register, rax, rdx, rcx, rsi, rdi, r8, r9, r10, r11
        push %\register
.endr
        mov %rax, %r11
        mov %rdx, %rdi
        sub $SAVE_AREA_SIZE, %rsp
        and $-64, %rsp
        movzbl partitur_save_method(%rip), %eax
        cmp $SAVE_ALL_YMM, %eax
        ja .Lall_zmm
        je .Lall_ymm
        cmp $SAVE_BY_XSAVE, %eax
        jb .Lfxsave
        je .Lxsave

        /* Restoring registers wider than the program uses would slow its SSE code down. A result on the x87 stack
         * stays there, below anything that the callee pushes. */
        mov $1, %ecx
        xgetbv
        test $ZMM_IN_USE, %eax
        jnz .Lall_zmm
        test $YMM_IN_USE, %eax
        jnz .Lall_ymm
        store_vectors xmm, 16
        call_and_load xmm, 16

.Lall_ymm:
        store_vectors ymm, 32
        merge_vectors vorps, ymm
        vextractf128 $1, %ymm0, %xmm0
        vptest %xmm0, %xmm0
        jnz 1f
        call_and_load xmm, 32
1:      call_and_load ymm, 32

.Lall_zmm:
        store_vectors zmm, 64
        merge_vectors vporq, zmm
        vextracti64x4 $1, %zmm0, %ymm1
        vptest %ymm1, %ymm1
        jnz 2f
        vextractf128 $1, %ymm0, %xmm0
        vptest %xmm0, %xmm0
        jnz 1f
        call_and_load xmm, 64
1:      call_and_load ymm, 64
2:      call_and_load zmm, 64

.Lxsave:
        xor %edx, %edx
.irp offset, 0, 8, 16, 24, 32, 40, 48, 56
        mov %rdx, SAVE_AREA_HEADER + \offset(%rsp)
.endr
        mov $SAVED_STATE, %eax
        xsave (%rsp)
        call *%r11
        mov $SAVED_STATE, %eax
        xor %edx, %edx
        xrstor (%rsp)
        jmp .Lrestored

.Lfxsave:
        fxsave (%rsp)
        call *%r11
        fxrstor (%rsp)

.Lrestored:
        lea -9 * 8(%rbp), %rsp
.irp register, r11, r10, r9, r8, rdi, rsi, rcx, rdx, rax
        pop %\register
.endr
end_function partitur_call_preserving_registers

begin_function partitur_call_on_stack
        mov %rdx, %rsp
        mov %rdi, %rax
        mov %rsi, %rdi
        call *%rax
end_function partitur_call_on_stack

/* The child overwrites the stack, so what the parent needs afterwards stays in registers. */
        .globl vfork
        .type vfork, @function
vfork:
        .cfi_startproc
        mov partitur_current_recorder@gottpoff(%rip), %rdx
        mov %fs:(%rdx), %rsi
        pop %rdi
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %rdi
        mov $SYS_vfork, %eax
        syscall
        push %rdi
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rip, -8
        lea partitur_recorder_after_vfork(%rip), %rcx
        test %eax, %eax
        cmovz %rcx, %rsi
        mov %rsi, %fs:(%rdx)
        mov %eax, %edi
        js partitur_vfork_has_failed
        ret
        .cfi_endproc
        .size vfork, . - vfork

        .section .note.GNU-stack, "", @progbits
