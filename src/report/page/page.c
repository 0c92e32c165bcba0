#include "report/page/page.h"

#include "report/page/excerpts.h"
#include "report/page/timeline/blocks.h"
#include "report/page/trees.h"

bool page_write(const struct report *report, const char *path, struct error *error)
{
    struct document document;
    if (!document_open(&document, path, report->title, error))
        return false;
    document_add_json(&document, "diagnosis", json_incref(report->diagnosis));
    add_excerpts(&document, report);
    add_timeline_blocks(&document, report);
    if (!add_trees(&document, report, error)) {
        document_discard(&document);
        return false;
    }
    return document_commit(&document, error);
}
