#include "base/shell_words.h"

#include <string.h>

void print_quoted(FILE *stream, const char *word)
{
    fputc('\'', stream);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputc('\'', stream);
}

void print_command(FILE *stream, char *const *words)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    for (; *words; words++) {
        if (**words && !(*words)[strspn(*words, plain)])
            fputs(*words, stream);
        else
            print_quoted(stream, *words);
        fputc(words[1] ? ' ' : '\n', stream);
    }
    fflush(stream);
}
