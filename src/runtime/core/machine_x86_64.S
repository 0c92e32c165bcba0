/* The functions of machine.h. */

#define SAVED_STATE 0xe7 /* x87, SSE, AVX and AVX-512; nothing that we call uses AMX */
#define SAVE_AREA_SIZE 2688
#define SAVE_AREA_HEADER 512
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
.macro call_keeping move, prefix, size
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \move %\prefix\number, \number * \size(%rsp)
.endr
        call *%r11
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \move \number * \size(%rsp), %\prefix\number
.endr
        jmp .Lrestored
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
        cmpb $1, partitur_save_method(%rip)
        jb .Lfxsave
        je .Lxsave

        /* Restoring registers wider than the program uses would slow its SSE code down. A result on the x87 stack
         * stays there, below anything that the callee pushes. */
        mov $1, %ecx
        xgetbv
        test $ZMM_IN_USE, %eax
        jnz .Lzmm
        test $YMM_IN_USE, %eax
        jnz .Lymm
        call_keeping movaps, xmm, 16
.Lymm:  call_keeping vmovaps, ymm, 32
.Lzmm:  call_keeping vmovaps, zmm, 64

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

        .section .note.GNU-stack, "", @progbits
