#include "runtime/core/output/provenance.h"

#include <inttypes.h>
#include <string.h>

#include "base/containers.h"
#include "base/shell_words.h"
#include "format/piece/writer.h"
#include "model/launch.h"
#include "runtime/core/clock.h"
#include "runtime/core/launcher.h"
#include "runtime/core/unwinding.h"
#include "symbols/binary.h"

enum { LONGEST_NOTE = 4000, MOST_WORDS = 200 };

static _Atomic(char *) notes[RUN_NOTE_COUNT];

/* Takes over `text`. */
static void keep_line(enum run_note note, char *text)
{
    size_t length = strcspn(text, "\n");
    notes[note] = format_text("%.*s%s", (int)(length < LONGEST_NOTE ? length : LONGEST_NOTE), text,
                              length > LONGEST_NOTE || (text[length] && text[length + 1]) ? "..." : "");
    free(text);
}

static char *own_command(int argc, char **argv)
{
    char *words[MOST_WORDS + 2] = {0}, *text = NULL;
    size_t size;
    for (int i = 0; i < argc && i <= MOST_WORDS; i++)
        words[i] = i < MOST_WORDS ? argv[i] : "...";
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return copy_text("");
    print_command(stream, words);
    fclose(stream);
    return text;
}

static char *compiler_of_program(void)
{
    struct binary *program = binary_open("/proc/self/exe", &(struct error){0});
    char *compiler = copy_text((program ? binary_compiler(program) : NULL) ?: "unknown");
    if (program)
        binary_close(program);
    return compiler;
}

/* Not through %f, since the program may have chosen a locale with a decimal comma. */
static char *in_seconds(uint64_t nanoseconds)
{
    char *text = format_text("%" PRIu64 ".%09" PRIu64, nanoseconds / NANOSECONDS_PER_SECOND,
                             nanoseconds % NANOSECONDS_PER_SECOND);
    for (char *end = text + strlen(text) - 1; *end == '0' && end[-1] != '.'; end--)
        *end = '\0';
    return text;
}

void note_provenance(int argc, char **argv)
{
    const char *typed = getenv(COMMAND_VARIABLE);
    keep_line(NOTE_COMMAND, typed && *typed ? copy_text(typed) : own_command(argc, argv));
    keep_line(NOTE_SETTINGS, settings_that_differ());
    if (is_first_process())
        keep_line(NOTE_COMPILER, compiler_of_program());
    if (sampling_nanoseconds())
        notes[NOTE_SAMPLING] = in_seconds(sampling_nanoseconds());
}

void note_mpi_library(const char *version)
{
    char *text = NULL;
    for (const char *at = version; *at && *at != '\n' && !after_prefix(at, ", package:"); at++)
        if (!strchr(" \t", *at) || !strchr(" \t\n", at[1]))
            arrput(text, *at == '\t' ? ' ' : *at);
    arrput(text, '\0');
    notes[NOTE_MPI] = copy_text(text);
    arrfree(text);
}

void put_provenance(struct byte_writer *piece)
{
    for (enum run_note note = 0; note < RUN_NOTE_COUNT; note++)
        if (notes[note])
            piece_put_note(piece, (struct attribute){run_note_keys[note], notes[note]});
}
