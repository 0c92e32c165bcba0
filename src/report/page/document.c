#include "report/page/document.h"

#include <stdarg.h>
#include <string.h>
#include <zlib.h>

#include "base/containers.h"
#include "base/patterns.h"
#include "report/json_values.h"
#include "report/page/web_files.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "blocks hold numbers as they are in memory");

static void write_base64(FILE *stream, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = allocate(size / 3 + 1, 4), *next = text;
    for (size_t i = 0; i < size; i += 3) {
        bool has_second = i + 1 < size, has_third = i + 2 < size;
        uint32_t group = bytes[i] << 16 | (has_second ? bytes[i + 1] << 8 : 0) | (has_third ? bytes[i + 2] : 0);
        *next++ = digits[group >> 18];
        *next++ = digits[group >> 12 & 63];
        *next++ = has_second ? digits[group >> 6 & 63] : '=';
        *next++ = has_third ? digits[group & 63] : '=';
    }
    fwrite(text, 1, (size_t)(next - text), stream);
    free(text);
}

static void write_web_files(FILE *stream, const char *pattern)
{
    for (const struct web_file *file = web_files; file->name; file++)
        if (MATCHES(file->name, pattern))
            fputs(file->text, stream);
}

/* Each module becomes a data URL under the name "partitur/" and its path, by which the others import it. */
static void write_import_map(FILE *stream)
{
    const char *separator = "";
    fputs("<script type=\"importmap\">{\"imports\": {", stream);
    for (const struct web_file *file = web_files; file->name; file++) {
        if (!MATCHES(file->name, "*.js"))
            continue;
        char *module = format_text("%s//# sourceURL=%s", file->text, file->name);
        fprintf(stream, "%s\n\"partitur/%s\": \"data:text/javascript;base64,", separator, file->name);
        write_base64(stream, (const uint8_t *)module, strlen(module));
        fputc('"', stream);
        separator = ",";
        free(module);
    }
    fputs("}}</script>\n", stream);
}

bool document_open(struct document *document, const char *path, const char *title, struct error *error)
{
    if (!output_open(&document->file, path, error))
        return false;
    document->omissions = json_array();
    FILE *stream = document->file.stream;
    write_web_files(stream, "head.html");
    fputs("<style>\n", stream);
    write_web_files(stream, "*.css");
    fputs("</style>\n", stream);
    write_import_map(stream);
    write_web_files(stream, "body.html");
    document_add_json(document, "page", json_pack("{s:o}", "title", json_text(title)));
    return true;
}

bool document_commit(struct document *document, struct error *error)
{
    document_add_json(document, "omissions", document->omissions);
    return output_commit(&document->file, error);
}

void document_discard(struct document *document)
{
    json_decref(document->omissions);
    output_discard(&document->file);
}

size_t document_add_bytes(struct document *document, const char *name, const void *bytes, size_t size)
{
    uLongf packed_size = compressBound(size);
    uint8_t *packed = allocate(packed_size, 1);
    compress2(packed, &packed_size, bytes, size, Z_BEST_SPEED);
    fprintf(document->file.stream, "<script type=\"application/zlib\" id=\"block/%s\">", name);
    write_base64(document->file.stream, packed, packed_size);
    fputs("</script>\n", document->file.stream);
    free(packed);
    return packed_size;
}

size_t document_add_json(struct document *document, const char *name, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    size_t size = document_add_bytes(document, name, text, text ? strlen(text) : 0);
    free(text);
    json_decref(value);
    return size;
}

void append_bytes(uint8_t **array, const void *bytes, size_t size)
{
    if (size)
        memcpy(arraddnptr(*array, size), bytes, size);
}

void document_note_omission(struct document *document, const char *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(document->omissions,
                          json_pack("{s:s, s:o}", "view", view, "text", json_vsprintf(format, arguments)));
    va_end(arguments);
}
