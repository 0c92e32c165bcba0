/* Texts that arrive with each call are known by a hash of 63 bits, which is a key for child tables too. */
#pragma once

#include <string.h>

#include "base/memory.h"
#include "runtime/core/nodes.h"

ALWAYS_INLINE uint64_t mix_hash(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word ^ 0xa0761d6478bd642f) * 0xe7037ed1a0b428db;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

ALWAYS_INLINE uint64_t hash_text(uint64_t hash, const char *text, size_t length)
{
    uint64_t word = 0;
    hash = mix_hash(hash, length);
    if (length < sizeof word) {
        for (; length > 0; length--)
            word = word << 8 | (uint8_t)*text++;
        return mix_hash(hash, word);
    }
    /* The last word may overlap the one before. */
    const char *last = text + length - sizeof word;
    for (; text < last; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix_hash(hash, word);
    }
    memcpy(&word, last, sizeof word);
    return mix_hash(hash, word);
}

ALWAYS_INLINE uintptr_t hashed_key(uint64_t hash)
{
    return hash | site_key(FIRST_HASHED_KIND, 0);
}

/* Keeps the hashes of different things apart in a recorder's `user_ids`. */
enum { SEED_OF_REGION = 1, SEED_OF_STRING, SEED_OF_INSTANCES, SEED_OF_PARAMETER };

/* A copy without FIELD_SEPARATORs, to be freed. */
static inline char *as_field(const char *text, size_t length)
{
    char *field = format_text("%.*s", (int)length, text);
    for (char *at = field; (at = strchr(at, *FIELD_SEPARATOR));)
        *at = ' ';
    return field;
}
