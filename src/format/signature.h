/* C++ function names as the demangler prints them, and filter patterns that were written against the names of
 * Score-P's GCC plug-in. Those have a return type, typedefs and `[with T = int]`, which a symbol does not record. */
#pragma once

#include "format/cpp_type.h"

/* The parts of a name or a pattern. Spans point into `text`. */
struct signature {
    char *text;
    char *name;             /* qualified, without template arguments */
    struct span head;       /* the name with its template arguments */
    struct span parameters; /* NULL start when there is no list */
    struct span bindings;   /* what follows "[with " */
    bool is_const;
    bool has_open_end; /* a pattern's star stands for whatever follows the parameters that it gives */
    bool has_return_type;
    bool is_guess; /* a wildcard was taken for the blank after the return type, but may be part of the name */
};

void signature_of_function(struct signature *signature, const char *name);

/* False, with nothing to free, when the pattern is no signature or says nothing that a symbol could confirm. Otherwise
 * `name` is itself a pattern. */
bool signature_of_pattern(struct signature *signature, const char *pattern);

/* Compares all but the names. False only where the types are known to differ. */
bool signature_may_agree(const struct signature *pattern, const struct signature *function);

void signature_free(struct signature *signature);

/* The symbol, with one spelling for the two aliases of a constructor or destructor. To be freed. */
char *canonical_symbol(const char *symbol);
