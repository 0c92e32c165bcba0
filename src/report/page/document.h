/* report.html while it is written: the explorer's code, then named blocks of data that web/shell/blocks.js reads.
 *
 * Blocks are compressed and written as Base64, so nothing from a measured program is ever parsed as HTML. Errors of the
 * stream show in document_commit. */
#pragma once

#include <jansson.h>

#include "base/files.h"

/* The page stays below 25 MB if each part keeps to its share, in bytes after compression. */
enum { TREES_BUDGET = 10 * 1000 * 1000, TIMELINE_BUDGET = 7500 * 1000 };

struct document {
    struct output_file file;
    json_t *omissions;
};

bool document_open(struct document *document, const char *path, const char *title, struct error *error);

/* Each releases `document`. */
bool document_commit(struct document *document, struct error *error);
void document_discard(struct document *document);

/* A name is of letters, digits, `-` and `/`. Both return the size after compression. The browser unpacks a block as a
 * whole, when it is first asked for. Numbers in bytes are little-endian. `value` is released. */
size_t document_add_bytes(struct document *document, const char *name, const void *bytes, size_t size);
size_t document_add_json(struct document *document, const char *name, json_t *value);

/* Extends a growable array, for making a block. */
void append_bytes(uint8_t **array, const void *bytes, size_t size);

/* A sentence on what was rounded or left out to fit. The overview lists all, and the view with this id its own. */
void document_note_omission(struct document *document, const char *view, const char *format, ...) PRINTF_LIKE(3);
