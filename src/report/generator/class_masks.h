/* The rules of region_classes.c in CubePL, Cube's language for derived metrics. */
#pragma once

#include <stdio.h>

#include "report/hierarchy/region_classes.h"

/* Statements that set ${class_N}[callpath] to 1 or 0 for each class N, and ${has_class_N} if any call path is in it. */
void print_class_masks(FILE *stream, enum input_kind kind);
