/* Growable arrays that own their texts. */
#pragma once

#include "base/containers.h"

static inline void free_texts(char **texts)
{
    for_each (text, texts)
        free(*text);
    arrfree(texts);
}
