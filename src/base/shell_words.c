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

void print_word(FILE *stream, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    if (*word && !word[strspn(word, plain)])
        fputs(word, stream);
    else
        print_quoted(stream, word);
}

void print_command(FILE *stream, char *const *words)
{
    for (; *words; words++) {
        print_word(stream, *words);
        fputc(words[1] ? ' ' : '\n', stream);
    }
    fflush(stream);
}
