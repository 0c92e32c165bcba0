/* `entry NAME` defines a function that jumps to where bind_entry has found it; see the runtime's late_mpi. */
        .section .note.GNU-stack, "", @progbits
        .text
/* %r11 points to a struct entry. No MPI function takes an argument in a vector register. */
bind_and_jump:
        .cfi_startproc
        .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
        push %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov %r11, %rdi
        call bind_entry
        mov %rax, %r11
        .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
        pop %\register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp *%r11
        .cfi_endproc

        .macro entry name
        .globl \name
        .type \name, @function
\name:
        .cfi_startproc
        lea 1f(%rip), %r11
        jmp *(%r11)
        .cfi_endproc
        .size \name, . - \name
        .pushsection .data
        .balign 8
1:      .quad bind_and_jump
        .asciz "\name"
        .popsection
        .endm
