/* The functions of machine.h. */

#define SAVED_STATE 0xe7 /* x87, SSE, AVX and AVX-512; nothing that we call uses AMX */
#define SAVE_AREA_SIZE 2688
#define SAVE_AREA_HEADER 512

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
        xor %edx, %edx
.irp offset, 0, 8, 16, 24, 32, 40, 48, 56
        mov %rdx, SAVE_AREA_HEADER + \offset(%rsp)
.endr
        mov $SAVED_STATE, %eax
        cmpb $1, partitur_save_instruction(%rip)
        jb 3f
        je 1f
        xsavec (%rsp)
        jmp 2f
1:      xsave (%rsp)
2:      call *%r11
        mov $SAVED_STATE, %eax
        xor %edx, %edx
        xrstor (%rsp)
        jmp 4f
3:      fxsave (%rsp)
        call *%r11
        fxrstor (%rsp)
4:      lea -9 * 8(%rbp), %rsp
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
