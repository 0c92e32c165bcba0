/* See x86_64/conventions.h for the meanings. */
#pragma once

#include <elf.h>

/* GCC adds these hooks before inlining. It leaves out the system's headers, whose small functions would otherwise keep
 * loops from being optimised. The hooks find a function's return address through the frame pointer, and tell inlined
 * copies by the tables for unwinding; for that, a function must be in one piece, and not be inlined into itself. */
#define GCC_HOOK_FLAGS                                                                                    \
    "-finstrument-functions "                                                                             \
    "-finstrument-functions-exclude-file-list=/usr/include/,/include/c++/,/lib/gcc/,-linux-gnu/include/ " \
    "-fno-omit-frame-pointer -fasynchronous-unwind-tables -Wl,--eh-frame-hdr -fno-ipa-cp -fno-ipa-sra "   \
    "-fno-reorder-blocks-and-partition --param=max-inline-recursive-depth=0 "                             \
    "--param=max-inline-recursive-depth-auto=0"

enum { HOOKS_ARE_INLINED = 1 };

#define JUMP_THROUGH(pointer) "adrp x16, " pointer "\nldr x16, [x16, #:lo12:" pointer "]\nbr x16"

enum { RELOCATION_JUMP_SLOT = R_AARCH64_JUMP_SLOT, RELOCATION_GLOBAL_DATA = R_AARCH64_GLOB_DAT };
enum { RELOCATION_POINTER = R_AARCH64_ABS64, RELOCATION_NONE = R_AARCH64_NONE };

enum { INSTRUCTION_ALIGNMENT = 4, LONGEST_NAMED_CALL = 4, LONGEST_CALL = 4, LONGEST_STUB = 12, RED_ZONE = 0 };

/* A call leaves its return address in x30, which the callee stores anywhere in its frame, or not at all. */
enum { HAS_LINK_REGISTER = 1 };

enum { DWARF_BP = 29, DWARF_SP = 31, DWARF_RETURN_ADDRESS = 30 };

#define IGNORED_ADDRESS_BITS 0x7f00000000000000

#define VDSO_CLOCK_GETTIME "__kernel_clock_gettime"

#define CONDITIONS_VERSION "GLIBC_2.17"
