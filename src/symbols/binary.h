/* An executable or shared library on disk: from addresses to functions, files and lines. Addresses are the file's own,
 * before relocation. Tables are read when first needed. Not thread-safe. */
#pragma once

#include "base/error.h"

struct binary;

/* The texts last as long as the binary is open. */
struct function {
    const char *name, *mangled_name; /* of the original, where the compiler made a clone */
    const char *file;                /* empty without debug information */
    int32_t begin_line, end_line;
    bool is_partly_inlined; /* declared inline, and some of its calls did not stay calls */
    bool is_generated;      /* by the compiler, with no counterpart in the source */
};

struct source_line {
    const char *file;
    int32_t line;
    uint64_t address; /* where the line table has it begin */
};

/* A function, which may have been inlined, and where the code at some address is in it. */
struct source_frame {
    struct function function;
    struct source_line line; /* zero if unknown */
};

/* A jump that ends a function in place of a call. */
struct tail_call {
    uint64_t address;        /* within the instruction */
    const char *callee_name; /* NULL for a jump through a pointer */
    uint64_t callee;         /* 0 unless it is in this binary */
};

/* Keeps no descriptor open. */
struct binary *binary_open(const char *path, struct error *error);

/* An image that is in memory, such as the kernel's vDSO. NULL if it is not ELF. */
struct binary *binary_open_image(void *image, size_t size);

/* Takes over a reference to one of libelf's files. NULL if it is not ELF. */
struct Elf;
struct binary *binary_adopt(struct Elf *elf);

void binary_close(struct binary *binary);

/* False when no symbol covers the address. */
bool binary_find_function(struct binary *binary, uint64_t address, struct function *function);

/* As the symbol table has it, or NULL. */
const char *binary_find_symbol(struct binary *binary, uint64_t address);

/* The function at the address and those inlined there, the outermost first, as a growable array. NULL when no symbol
 * covers the address. */
struct source_frame *binary_find_frames(struct binary *binary, uint64_t address);

/* Those of the function at the address, as a growable array. */
struct tail_call *binary_find_tail_calls(struct binary *binary, uint64_t address);

/* The function whose address the loader puts into this entry of the global offset table, or NULL. */
const char *binary_find_import(struct binary *binary, uint64_t entry);

/* 0 when no function has that name. */
uint64_t binary_find_address(struct binary *binary, const char *name);

/* The first row of the line table at the address, or else the last one before it. */
bool binary_find_line(struct binary *binary, uint64_t address, struct source_line *line);

/* The contents, or NULL if there is no such section. */
const void *binary_section(struct binary *binary, const char *name, size_t *size);

/* The name of the section that is loaded at the address; empty if there is none. */
const char *binary_section_at(struct binary *binary, uint64_t address);

/* With its options, where the debug information has them. NULL if the file does not say. */
const char *binary_compiler(struct binary *binary);

/* NULL unless it is a shared library with one. */
const char *binary_soname(struct binary *binary);
