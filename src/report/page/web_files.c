#include "report/page/web_files.h"

#include "base/compiler.h"

#define WEB_FILE(symbol, name, path) EMBED_TEXT(symbol, path);
#include "web_files.inc"
#undef WEB_FILE

#define WEB_FILE(symbol, name, path) {name, symbol},
const struct web_file web_files[] = {
#include "web_files.inc"
    {0}};
