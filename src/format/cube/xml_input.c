#include "format/cube/xml_input.h"

#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"
#include "base/printable.h"

enum { PIECE_BYTES = 256 << 10, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

/* Real anchors shrink about twentyfold. */
enum { LARGEST_EXPANSION = 250, ALWAYS_UNPACKED = 16 << 20 };

/* Gathers mended text into pieces, since expat copies whatever it is given. */
static bool feed(XML_Parser parser, const char *text, const char *end)
{
    while (text < end) {
        char *piece = XML_GetBuffer(parser, PIECE_BYTES * SPELLED_BYTE_SIZE), *next = piece;
        if (!piece)
            return false;
        for (const char *stop = text + MIN(end - text, PIECE_BYTES); text < stop;) {
            /* A character may reach past the stop. */
            size_t span = printable_span(text, (size_t)MIN(end - text, stop - text + 3));
            next = mempcpy(next, text, span);
            text += span;
            if (text >= stop)
                break;
            if (*text == '\n' || *text == '\t' || *text == '\r') {
                *next++ = *text++;
            } else {
                spell_byte(*text++, next);
                next += SPELLED_BYTE_SIZE;
            }
        }
        if (XML_ParseBuffer(parser, (int)(next - piece), false) != XML_STATUS_OK)
            return false;
    }
    return true;
}

static const char *find(const char *text, const char *end, const char *wanted)
{
    const char *found = memmem(text, (size_t)(end - text), wanted, strlen(wanted));
    return found ? found : end;
}

/* Formulas have attributes without quotes, and bare `<` signs. */
static bool feed_without_formulas(XML_Parser parser, const char *text, const char *end)
{
    const char *metrics_end = find(text, end, "</metrics>");
    for (const char *formula; (formula = find(text, metrics_end, "<cubepl")) < metrics_end;) {
        if (!feed(parser, text, formula))
            return false;
        text = find(find(formula, metrics_end, "</cubepl"), metrics_end, ">");
        text += text < metrics_end;
    }
    return feed(parser, text, end) && XML_Parse(parser, "", 0, true) == XML_STATUS_OK;
}

/* To be freed. */
static char *unpack(struct mapped_file packed, size_t *size, struct error *error)
{
    z_stream stream = {.next_in = packed.bytes, .avail_in = (uInt)MIN(packed.size, UINT32_MAX)};
    char *text = NULL;
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    size_t limit = MAX(ALWAYS_UNPACKED, LARGEST_EXPANSION * packed.size);
    while (status == Z_OK && stream.total_out <= limit) {
        stream.avail_out = (uInt)MIN(MIN(stream.total_out + PIECE_BYTES, limit + 1 - stream.total_out), UINT32_MAX);
        text = reallocate(text, stream.total_out + stream.avail_out);
        stream.next_out = (Bytef *)text + stream.total_out;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    *size = stream.total_out;
    inflateEnd(&stream);
    if (*size > limit)
        error_format(error, "the compressed text expands beyond the limit of %d times its size", LARGEST_EXPANSION);
    else if (status != Z_STREAM_END)
        error_format(error, "the compressed text cannot be unpacked");
    else
        return text;
    free(text);
    return NULL;
}

bool xml_input_parse(XML_Parser parser, struct mapped_file anchor, struct error *error)
{
    char *unpacked = NULL;
    size_t size = anchor.size;
    if (size >= 2 && memcmp(anchor.bytes, "\x1f\x8b", 2) == 0 && !(unpacked = unpack(anchor, &size, error)))
        return false;
    const char *text = unpacked ? unpacked : (const char *)anchor.bytes;
    bool parsed = feed_without_formulas(parser, text, text + size);
    free(unpacked);
    if (!parsed && XML_GetErrorCode(parser) != XML_ERROR_ABORTED)
        error_format(error, "line %lu: %s", XML_GetCurrentLineNumber(parser),
                     XML_ErrorString(XML_GetErrorCode(parser)));
    return parsed;
}
