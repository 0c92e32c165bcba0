#include "report/name_list.h"

#include <string.h>

#include "base/text.h"

bool name_is_listed(const char *name, const char *prefix, const char *words)
{
    name = after_prefix(name, prefix);
    if (!name)
        return false;
    size_t length = strlen(name);
    for (const char *end; *words; words = end + (*end != '\0')) {
        end = strchrnul(words, ' ');
        bool any_start = *words == '*', any_end = end > words + any_start && end[-1] == '*';
        const char *word = words + any_start;
        size_t size = (size_t)(end - word) - any_end;
        if (size > length || (size < length && !any_start && !any_end))
            continue;
        if (any_start && any_end ? memmem(name, length, word, size) != NULL
                                 : memcmp(any_start ? name + length - size : name, word, size) == 0)
            return true;
    }
    return false;
}
