#include "report/page/page.h"

#include "base/memory.h"
#include "base/printable.h"
#include "report/page/document.h"

bool page_write(const struct report *report, const char *path, struct error *error)
{
    struct document document;
    if (!document_open(&document, path, error))
        return false;
    char *title = printable_copy(report->title);
    document_add_json(&document, "page", json_pack("{s:s}", "title", title));
    free(title);
    return document_commit(&document, error);
}
