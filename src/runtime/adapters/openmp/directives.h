/* Reads OpenMP directives in C, C++ and Fortran source files. A pattern is an extended shell pattern for the text after
 * "omp", in any case. Under lock_process. */
#pragma once

#include "base/compiler.h"

enum line_class { LINE_IS_UNREADABLE, LINE_IS_CODE, LINE_IS_THAT_DIRECTIVE, LINE_IS_OTHER_DIRECTIVE };

enum line_class classify_line(const char *file, int32_t line, const char *pattern);

/* The matching directive on that line, directly before it, or next after it. Without one, that line. */
int32_t find_directive(const char *file, int32_t line, const char *pattern);
