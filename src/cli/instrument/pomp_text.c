#include "cli/instrument/pomp_text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

/* Each has the stand-in that is its place here, counted from 1. */
static const char hidable[] = "mM'\"/\\#";

static void hide(char *at)
{
    const char *found = strchr(hidable, *at);
    if (found)
        *at = (char)(found - hidable + 1);
}

void reveal_hidden(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < sizeof hidable)
            *text = hidable[*text - 1];
}

/* Whether the word at `at` follows `$` or `pragma`. */
static bool starts_directive(const char *text, const char *at)
{
    static const char pragma[] = "pragma";
    if (at > text && at[-1] == '$')
        return true;
    while (at > text && isblank((unsigned char)at[-1]))
        at--;
    return (size_t)(at - text) >= strlen(pragma) && starts_with(at - strlen(pragma), pragma);
}

bool has_pomp_directive(const char *text)
{
    const char *at = text;
    while ((at = strcasestr(at, "pomp")) && at[strlen("pomp")] != '$' && !starts_directive(text, at))
        at++;
    return at != NULL;
}

/* OPARI2 rewrites parallel constructs even when told not to, and drops the line that includes omp.h. */
static void hide_openmp(char *text)
{
    for (char *at = text; (at = strcasestr(at, "omp")); at++)
        if (starts_directive(text, at) || starts_with(at, "omp.h"))
            hide(at + 1);
}

/* The end of the raw string whose opening quote this is, or NULL. */
static char *end_of_raw_string(char *quote)
{
    enum { LONGEST_DELIMITER = 16 };
    size_t length = strcspn(quote + 1, "()\"\\ \t\n");
    if (length > LONGEST_DELIMITER || quote[length + 1] != '(')
        return NULL;
    char closing[LONGEST_DELIMITER + sizeof ")\""];
    snprintf(closing, sizeof closing, ")%.*s\"", (int)length, quote + 1);
    char *end = strstr(quote, closing);
    return end ? end + strlen(closing) : NULL;
}

/* OPARI2 is older than raw strings and digit separators, and takes their quotes for unbalanced ones. */
static void hide_modern_literals(char *at)
{
    while (*at) {
        char *word = at;
        for (; is_in_word(*at) || (isdigit((unsigned char)*word) && *at == '\'' && is_in_word(at[1])); at++)
            if (*at == '\'')
                hide(at);
        bool has_raw_prefix = at > word && at[-1] == 'R' && word + strspn(word, "uUL8") == at - 1;
        for (const char *end = has_raw_prefix && *at == '"' ? end_of_raw_string(at) : NULL; end && at < end; at++)
            hide(at);
        at += at == word;
    }
}

void hide_from_opari(char *text, bool is_fortran)
{
    hide_openmp(text);
    if (!is_fortran)
        hide_modern_literals(text);
}
