#include "base/printable.h"

#include <string.h>

#include "base/memory.h"

/* 0 for a malformed sequence, a control character, and what XML forbids. */
static size_t wide_character_size(const uint8_t *bytes, size_t available)
{
    static const uint32_t smallest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    size_t size = *bytes >= 0xf8 ? 0 : *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : *bytes >= 0xc0 ? 2 : 0;
    if (size == 0 || size > available)
        return 0;
    uint32_t code = *bytes & 0x7f >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[size] || code > 0x10ffff || is_surrogate || (code | 1) == 0xffff ? 0 : size;
}

/* Whether all eight bytes are from ' ' to '~'. Any other sets a top bit in one of the two terms. */
static bool is_plain_word(const uint8_t *bytes)
{
    const uint64_t each_byte = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !(((word - ' ' * each_byte) | (word + each_byte)) & 0x80 * each_byte);
}

size_t printable_span(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t at = 0;;) {
        while (size - at >= sizeof(uint64_t) && is_plain_word(bytes + at))
            at += sizeof(uint64_t);
        while (at < size && bytes[at] >= ' ' && bytes[at] <= '~')
            at++;
        size_t step = at < size ? wide_character_size(bytes + at, size - at) : 0;
        if (step == 0)
            return at;
        at += step;
    }
}

void spell_byte(char byte, char spelling[SPELLED_BYTE_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    spelling[0] = '\\';
    spelling[1] = 'x';
    spelling[2] = digits[(uint8_t)byte >> 4];
    spelling[3] = digits[byte & 15];
}

char *printable_copy(const char *text)
{
    const char *end = text + strlen(text);
    char *copy = reallocate(NULL, (size_t)(end - text) * SPELLED_BYTE_SIZE + 1), *next = copy;
    for (;; next += SPELLED_BYTE_SIZE) {
        size_t span = printable_span(text, (size_t)(end - text));
        next = mempcpy(next, text, span);
        text += span;
        if (text == end)
            break;
        spell_byte(*text++, next);
    }
    *next = '\0';
    return copy;
}
