/* Feeds anchor.xml to expat. What Cube's libraries write is not always XML, so it is mended on the way. */
#pragma once

#include <expat.h>

#include "base/files.h"

/* Unpacks gzip, leaves out CubePL formulas and spells bytes that are not text. When a handler stops the parser, the
 * error is left to it. */
bool xml_input_parse(XML_Parser parser, struct mapped_file anchor, struct error *error);
