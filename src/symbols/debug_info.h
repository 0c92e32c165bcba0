/* What DWARF says about the code at an address. A compilation unit is indexed when it is first asked about. */
#pragma once

#include <libelf.h>

#include "base/string_pool.h"
#include "symbols/binary.h"

struct debug_info;

/* A function's description in the debug information. Missing texts are NULL. */
struct subprogram {
    const char *name, *linkage_name;
    struct source_line begin;
    int32_t end_line;
    bool is_fortran, is_partly_inlined;
};

struct inlined_call {
    struct subprogram callee;
    struct source_line line; /* in the caller */
};

/* NULL for a file without debug information. File names go into `strings`. */
struct debug_info *debug_info_open(Elf *elf, struct string_pool *strings);
void debug_info_close(struct debug_info *info);

/* The compiler of the first unit, kept in `strings`; or NULL. */
const char *debug_info_first_producer(Elf *elf, struct string_pool *strings);

/* Describes the function that occupies [begin, end). */
bool debug_info_find_subprogram(struct debug_info *info, uint64_t begin, uint64_t end, struct subprogram *subprogram);

/* Describes the function that was inlined into that one, if any was. */
bool debug_info_find_inlined(struct debug_info *info, uint64_t begin, struct subprogram *subprogram);

bool debug_info_find_line(struct debug_info *info, uint64_t address, struct source_line *line);

/* Of several rows at the address, the last: the others describe statements that have no code. */
bool debug_info_find_running_line(struct debug_info *info, uint64_t address, struct source_line *line);

/* Those that the code at the address is part of, the outermost first, as a growable array. */
struct inlined_call *debug_info_find_inlined_calls(struct debug_info *info, uint64_t address);

/* Those of the function at the address, as a growable array. A callee in another unit has only its name. */
struct tail_call *debug_info_find_tail_calls(struct debug_info *info, uint64_t address);
