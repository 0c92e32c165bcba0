/* Finds POMP directives in source text, and hides from OPARI2 what it must not touch or cannot read. */
#pragma once

#include "base/compiler.h"

/* May be wrongly true, as for a directive in a comment. */
bool has_pomp_directive(const char *text);

/* Both work in place: control characters stand in for some of the text's. */
void hide_from_opari(char *text, bool is_fortran);
void reveal_hidden(char *text);
