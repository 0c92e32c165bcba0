/* Sums of terms. A function that has been added to a cleared one has them in order, the fastest growing first. */
#include <sys/param.h>

#include "report/arithmetic/compounds.h"

enum { PRINTED_TERMS = 3 };

static double exponent_of(const struct scaling_term *term)
{
    return (double)term->numerator / term->denominator;
}

static bool grows_faster(const struct scaling_term *a, const struct scaling_term *b)
{
    if ((a->coefficient == 0 && b->coefficient > 0) || (a->coefficient > 0 && b->coefficient == 0))
        return b->coefficient == 0;
    if (exponent_of(a) < exponent_of(b) || exponent_of(a) > exponent_of(b))
        return exponent_of(a) > exponent_of(b);
    return a->logarithms != b->logarithms ? a->logarithms > b->logarithms : a->coefficient > b->coefficient;
}

static bool is_alike(const struct scaling_term *a, const struct scaling_term *b)
{
    return a->numerator == b->numerator && a->denominator == b->denominator && a->logarithms == b->logarithms;
}

/* Where there is no room, the term that grows least is lost. */
static void add_term(struct scaling_function *function, struct scaling_term term)
{
    struct scaling_term *terms = function->terms;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < function->term_count; i++) {
        if (is_alike(&terms[i], &term))
            term.coefficient += terms[i].coefficient;
        else
            terms[kept++] = terms[i];
    }
    for (uint32_t i = 0; i < kept; i++) {
        if (grows_faster(&term, &terms[i])) {
            struct scaling_term displaced = terms[i];
            terms[i] = term;
            term = displaced;
        }
    }
    if (kept < COUNT_OF(function->terms))
        terms[kept++] = term;
    function->term_count = kept;
}

static void add(void *value, int sign, const void *other, size_t size)
{
    (void)size;
    const struct scaling_function *added = other;
    for (size_t i = 0; i < MIN(added->term_count, COUNT_OF(added->terms)); i++) {
        struct scaling_term term = added->terms[i];
        term.coefficient *= sign;
        if (term.coefficient != 0)
            add_term(value, term);
    }
}

static void scale(void *value, double factor, size_t size)
{
    (void)size;
    struct scaling_function *function = value;
    for (size_t i = 0; i < function->term_count; i++)
        function->terms[i].coefficient *= factor;
}

/* Orders functions by their growth. */
static double rank(const void *value, size_t size)
{
    (void)size;
    const struct scaling_function *function = value;
    const struct scaling_term *first = function->terms;
    return function->term_count ? exponent_of(first) * 1000 + first->logarithms + first->coefficient / 1000 : 0;
}

static int print(const void *value, size_t size, FILE *stream)
{
    (void)size;
    const struct scaling_function *function = value;
    int length = function->term_count ? 0 : fprintf(stream, "0");
    for (size_t i = 0; i < MIN(function->term_count, PRINTED_TERMS); i++) {
        const struct scaling_term *term = &function->terms[i];
        length += fprintf(stream, "%s%.2g", i ? " + " : "", term->coefficient);
        if (term->numerator)
            length += exponent_of(term) == 1
                          ? fprintf(stream, "*x")
                          : fprintf(stream, "*x**(%#.2g/%#.2g)", (double)term->numerator, (double)term->denominator);
        if (term->logarithms)
            length += term->logarithms == 1 ? fprintf(stream, "*log(x)")
                                            : fprintf(stream, "*log(x)**(%#.2g)", (double)term->logarithms);
    }
    return length;
}

const struct compound_form scaling_function_form = {NULL, add, scale, rank, print};
