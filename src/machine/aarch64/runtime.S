/* The assembly functions of processor.h, and the runtime's vfork. */
#include <sys/syscall.h>

#define AS_VFORK 0x4111 /* CLONE_VM | CLONE_VFORK | SIGCHLD */

        .text
        .p2align 2

        .globl partitur_call_on_stack
        .hidden partitur_call_on_stack
        .type partitur_call_on_stack, %function
partitur_call_on_stack:
        .cfi_startproc
        stp x29, x30, [sp, -16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov x29, sp
        .cfi_def_cfa_register x29
        mov sp, x2
        mov x2, x0
        mov x0, x1
        blr x2
        mov sp, x29
        ldp x29, x30, [sp], 16
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
        ret
        .cfi_endproc
        .size partitur_call_on_stack, . - partitur_call_on_stack

/* The child overwrites the stack, so what the parent needs afterwards stays in registers. */
        .globl vfork
        .type vfork, %function
vfork:
        .cfi_startproc
        adrp x9, :gottprel:partitur_current_recorder
        ldr x9, [x9, #:gottprel_lo12:partitur_current_recorder]
        mrs x10, tpidr_el0
        ldr x11, [x10, x9]
        mov x0, AS_VFORK
        mov x1, sp
        mov x8, SYS_clone
        svc 0
        adrp x12, partitur_recorder_after_vfork
        add x12, x12, #:lo12:partitur_recorder_after_vfork
        cmp x0, 0
        csel x11, x12, x11, eq
        str x11, [x10, x9]
        b.mi 1f
        ret
1:      b partitur_vfork_has_failed
        .cfi_endproc
        .size vfork, . - vfork

        .section .note.GNU-stack, "", %progbits
