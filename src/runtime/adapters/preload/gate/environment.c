#include "runtime/adapters/preload/gate/environment.h"

#include "model/launch.h"

void append_part(struct text_builder *builder, const char *begin, const char *end)
{
    if (builder->next && end - begin >= builder->end - builder->next)
        builder->next = NULL;
    if (!builder->next)
        return;
    while (begin < end)
        *builder->next++ = *begin++;
    *builder->next = '\0';
}

void append(struct text_builder *builder, const char *text)
{
    const char *end = text;
    while (*end)
        end++;
    append_part(builder, text, end);
}

const char *file_name_of(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

size_t count_entries(char **list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

char **find_variable(char **environment, const char *name)
{
    for (; *environment; environment++) {
        const char *rest = after_prefix(*environment, name);
        if (rest && *rest == '=')
            return environment;
    }
    return NULL;
}

const char *variable_value(char **environment, const char *name)
{
    char **entry = find_variable(environment, name);
    return entry ? after_prefix(*entry, name) + 1 : NULL;
}

/* Returns the end of the list's first entry. */
static const char *read_library(const char *list, const char **file_name)
{
    for (*file_name = list; *list && *list != ':' && *list != ' '; list++)
        if (*list == '/')
            *file_name = list + 1;
    return list;
}

void stop_preloading(char **environment, bool keeps_gate)
{
    char **entry = find_variable(environment, "LD_PRELOAD");
    if (!entry)
        return;
    char *list = *entry + sizeof "LD_PRELOAD", *kept = list;
    for (const char *begin = list, *end, *name; *begin; begin = end + (*end != '\0')) {
        end = read_library(begin, &name);
        if (after_prefix(name, "libpartitur") && !(keeps_gate && after_prefix(name, GATE_LIBRARY)))
            continue;
        if (kept > list)
            *kept++ = begin[-1];
        while (begin < end)
            *kept++ = *begin++;
    }
    *kept = '\0';
    for (; kept == list && *entry; entry++)
        entry[0] = entry[1];
}
