/* `entry NAME` defines a function that jumps to where bind_entry has found it; see the runtime's late_mpi. */
        .section .note.GNU-stack, "", %progbits
        .text
        .p2align 2
/* x16 points to a struct entry. No MPI function takes an argument in a vector register. */
bind_and_jump:
        .cfi_startproc
        stp x29, x30, [sp, -80]!
        .cfi_def_cfa_offset 80
        .cfi_offset x29, -80
        .cfi_offset x30, -72
        mov x29, sp
        stp x0, x1, [sp, 16]
        stp x2, x3, [sp, 32]
        stp x4, x5, [sp, 48]
        stp x6, x7, [sp, 64]
        mov x0, x16
        bl bind_entry
        mov x17, x0
        ldp x0, x1, [sp, 16]
        ldp x2, x3, [sp, 32]
        ldp x4, x5, [sp, 48]
        ldp x6, x7, [sp, 64]
        ldp x29, x30, [sp], 80
        .cfi_def_cfa_offset 0
        .cfi_restore x29
        .cfi_restore x30
        br x17
        .cfi_endproc

        .macro entry name
        .globl \name
        .type \name, %function
\name:
        .cfi_startproc
        adrp x16, 1f
        add x16, x16, #:lo12:1f
        ldar x17, [x16]
        br x17
        .cfi_endproc
        .size \name, . - \name
        .pushsection .data
        .balign 8
1:      .quad bind_and_jump
        .asciz "\name"
        .popsection
        .endm
