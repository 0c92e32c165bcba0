#pragma once

#include <elf.h>

/* Hooks after inlining. With a red zone, the unwind tables would look for saved registers where the call of the return
 * hook has overwritten them. */
#define GCC_HOOK_FLAGS "-fprofile -mfentry -mfentry-name=partitur_enter -minstrument-return=call -mno-red-zone"

/* Whether a function that was inlined still calls its hooks. */
enum { HOOKS_ARE_INLINED = 0 };

/* Assembly code for a jump to the address that is stored at a symbol. */
#define JUMP_THROUGH(pointer) "jmp *" pointer "(%rip)"

enum { RELOCATION_JUMP_SLOT = R_X86_64_JUMP_SLOT, RELOCATION_GLOBAL_DATA = R_X86_64_GLOB_DAT };
enum { RELOCATION_POINTER = R_X86_64_64, RELOCATION_NONE = R_X86_64_NONE };

/* In bytes. */
enum { INSTRUCTION_ALIGNMENT = 1, LONGEST_NAMED_CALL = 6, LONGEST_CALL = 7, LONGEST_STUB = 11, RED_ZONE = 128 };

/* A call pushes its return address. */
enum { HAS_LINK_REGISTER = 0 };

/* The registers' numbers in the tables for unwinding. */
enum { DWARF_BP = 6, DWARF_SP = 7, DWARF_RETURN_ADDRESS = 16 };

/* Those that the processor ignores in the address of data. */
#define IGNORED_ADDRESS_BITS 0

#define VDSO_CLOCK_GETTIME "__vdso_clock_gettime"

/* The C library also has an older kind of condition variable under the same names. */
#define CONDITIONS_VERSION "GLIBC_2.3.2"
