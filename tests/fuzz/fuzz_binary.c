/* The readers of compiled code. An input of one part is an ELF file. One of several parts is a symbol, and then a
 * common entry and a frame description of .eh_frame, each without its length and id. */
#include <dwarf.h>
#include <sanitizer/asan_interface.h>
#include <string.h>

#include "base/containers.h"
#include "cli/children.h"
#include "cli/instrument/object_filter.h"
#include "cli/run/target.h"
#include "runtime/adapters/compiler/reach.h"
#include "runtime/adapters/unwinding/rules.h"
#include "support.h"
#include "symbols/names.h"
#include "symbols/tail_calls.h"

enum { ADDRESS_STEP = 29, UNWOUND_BYTES = 320, ENTRY_GAP = 64 };

static const char PATH[] = "input.o", FILTER_PATH[] = "filter";

/* ldd and objcopy are not given what a fuzzer makes. */
STAND_IN_FOR(output_of, list_libraries);
STAND_IN_FOR(run_and_wait, add_section);

char *list_libraries(char *const *command)
{
    (void)command;
    return copy_text("\tlibmpi.so.40 => /usr/lib/libmpi.so.40 (0x7f00)\n");
}

int add_section(const struct runner *runner, char **words)
{
    (void)runner, (void)words;
    return EXIT_SUCCESS;
}

static void name_address(struct binary *binary, uint64_t address)
{
    struct source_frame *frames = binary_find_frames(binary, address);
    for_each (frame, frames) {
        touch_text(frame->function.name);
        touch_text(frame->function.file);
    }
    arrfree(frames);
    struct source_line line;
    if (binary_find_line(binary, address, &line))
        touch_text(line.file);
    find_tail_called_frames(binary, address, binary, address + ADDRESS_STEP, &frames);
    arrfree(frames);
    touch_text(binary_find_import(binary, address & -sizeof address) ?: binary_section_at(binary, address));
}

/* In a library that is linked as usual, an address of code is its place in the file. */
static void try_library(struct mapped_file input)
{
    uint8_t *image = memcpy(reallocate(NULL, input.size), input.bytes, input.size);
    uintptr_t begin = (uintptr_t)image;
    struct module module = {.code_begin = begin, .code_end = begin + input.size, .bias = begin};
    module.binary = binary_open_image(image, input.size);
    if (module.binary) {
        for (uint64_t address = 0; address < input.size; address += ADDRESS_STEP) {
            if (!binary_find_symbol(module.binary, address))
                continue;
            name_address(module.binary, address);
            may_reach_parallel_event(&module, begin + address);
        }
        touch_text(binary_compiler(module.binary) ?: "");
        touch_text(binary_soname(module.binary) ?: "");
        binary_close(module.binary);
    }
    id_map_free(&module.call_targets);
    free(image);
}

static void try_file(struct mapped_file input)
{
    static const char rules[] = "SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE s* SCOREP_REGION_NAMES_END";
    enter_empty_folder();
    put_file(PATH, input);
    put_file(FILTER_PATH, (struct mapped_file){(const uint8_t *)rules, strlen(rules)});
    touch_text(inspect_target(PATH).mpi_library);
    struct error error;
    struct filter *filter = filter_read(FILTER_PATH, &error);
    REQUIRE(filter);
    if (!filter_object(PATH, filter, ".", &(struct runner){0}, &error))
        require_mention(&error, PATH);
    filter_free(filter);
}

static void try_symbol(struct mapped_file part)
{
    char *symbol = part_as_text(part), *original = original_symbol_name(symbol);
    REQUIRE(strstr(symbol, original));
    free(display_name(original, NULL));
    is_thunk_name(symbol);
    is_generated_name(symbol);
    free(original);
    free(symbol);
}

/* Returns the place for the next entry. The sanitizer guards the gap before it. */
static uint8_t *put_entry(uint8_t *at, uint32_t id, struct mapped_file contents)
{
    uint32_t head[] = {(uint32_t)(sizeof id + contents.size), id};
    uint8_t *end = mempcpy(mempcpy(at, head, sizeof head), contents.bytes, contents.size);
    size_t gap = ENTRY_GAP - (uintptr_t)end % sizeof(uint64_t);
    ASAN_POISON_MEMORY_REGION(end, gap);
    return end + gap;
}

/* The index has one function, which begins where the index does. */
static void try_unwinding(struct mapped_file common_entry, struct mapped_file description)
{
    struct {
        uint8_t version, encodings[3];
        int32_t section, count, code, description, padding;
    } *index = allocate(1, sizeof *index + common_entry.size + description.size + (size_t)3 * ENTRY_GAP);
    uint8_t *first = (uint8_t *)(index + 1), *second = put_entry(first, 0, common_entry);
    put_entry(second, (uint32_t)(second - first) + sizeof(uint32_t), description);
    *index = (__typeof__(*index)){1,
                                  {DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4},
                                  .count = 1,
                                  .description = (int32_t)(second - (uint8_t *)index)};
    uintptr_t function = (uintptr_t)index;
    REQUIRE(find_rule_in_index(&index->version, function - 1).function == 0);
    for (uintptr_t offset = 0; offset < UNWOUND_BYTES; offset += ADDRESS_STEP) {
        struct unwind_rule rule = find_rule_in_index(&index->version, function + offset);
        REQUIRE(rule.function == function || (rule.function == 0 && rule.base == BASE_UNKNOWN));
    }
    free(index);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct mapped_file rest = {bytes, size}, first = take_part(&rest);
    if (first.size < size) {
        try_symbol(first);
        struct mapped_file common_entry = take_part(&rest);
        try_unwinding(common_entry, rest);
    } else if (size) {
        try_library(first);
        try_file(first);
    }
    return 0;
}
