#include "base/text_list.h"

#include <string.h>

void append_parts(char ***parts, char *text, const char *separators)
{
    for (char *part; (part = strsep(&text, separators));)
        if (*part)
            arrput(*parts, part);
}

char **split_names(const char *list, const char *separators, const char *blanks)
{
    char **names = NULL, *copy = copy_text(list);
    for (char *rest = copy, *name; (name = strsep(&rest, separators));) {
        name += strspn(name, blanks);
        size_t length = strlen(name);
        while (length > 0 && strchr(blanks, name[length - 1]))
            length--;
        if (length > 0)
            arrput(names, format_text("%.*s", (int)length, name));
    }
    free(copy);
    return names;
}

void free_texts(char **texts)
{
    for_each (text, texts)
        free(*text);
    arrfree(texts);
}
