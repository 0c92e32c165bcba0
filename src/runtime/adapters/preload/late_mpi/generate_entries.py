"""Writes an entry for each MPI function of any adapter. It jumps to where binding.c has found the function."""

import argparse
import subprocess
from pathlib import Path

PROLOGUE = """\
        .section .note.GNU-stack, "", @progbits
        .text
/* %r11 points to a struct entry. No MPI function takes an argument in a vector register. */
bind_and_jump:
        .cfi_startproc
        .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
        push %\\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov %r11, %rdi
        call bind_entry
        mov %rax, %r11
        .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
        pop %\\register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp *%r11
        .cfi_endproc

        .macro entry name
        .globl \\name
        .type \\name, @function
\\name:
        .cfi_startproc
        lea 1f(%rip), %r11
        jmp *(%r11)
        .cfi_endproc
        .size \\name, . - \\name
        .pushsection .data
        .balign 8
1:      .quad bind_and_jump
        .asciz "\\name"
        .popsection
        .endm

"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("adapters", nargs="+")
    options = parser.parse_args()
    symbols = subprocess.run(["nm", "-Dj", "--defined-only", *options.adapters], text=True, stdout=subprocess.PIPE,
                             check=True).stdout.split()
    names = sorted({name for name in symbols if name.startswith(("MPI_", "MPIX_", "PMPI_", "PMPIX_"))})
    options.output.write_text(PROLOGUE + "".join(f"        entry {name}\n" for name in names))


if __name__ == "__main__":
    main()
