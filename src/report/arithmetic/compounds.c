#include "report/arithmetic/compounds.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "report/values.h"

enum { FINE_DIGITS = 12 };

uint64_t truncated(double number)
{
    if (number >= 0x1p63)
        return number < 0x1p64 ? (uint64_t)number : 0;
    return (uint64_t)(number >= -0x1p63 ? (int64_t)number : INT64_MIN);
}

int print_extreme(enum value_type type, double extreme, FILE *stream)
{
    bool is_missing = extreme == (type == VALUE_MINIMUM ? DBL_MAX : -DBL_MAX);
    return is_missing ? fprintf(stream, "-") : fprintf(stream, "%.*g", FINE_DIGITS, extreme);
}

/* Vectors. Rates and complex numbers are vectors of two. */

static void add_parts(void *value, int sign, const void *other, size_t size)
{
    for (size_t i = 0; i < size / sizeof(double); i++)
        ((double *)value)[i] += sign * ((const double *)other)[i];
}

static void scale_parts(void *value, double factor, size_t size)
{
    for (size_t i = 0; i < size / sizeof(double); i++)
        ((double *)value)[i] *= factor;
}

static double sum_of_parts(const void *value, size_t size)
{
    return sum_of(value, size / sizeof(double));
}

static int print_parts(const void *value, size_t size, FILE *stream)
{
    int length = 0;
    for (size_t i = 0; i < size / sizeof(double); i++)
        length += fprintf(stream, "%s%g", i ? ", " : "(", ((const double *)value)[i]);
    return length + fprintf(stream, ")");
}

static double quotient(const void *value, size_t size)
{
    (void)size;
    const double *parts = value;
    return parts[1] != 0 ? parts[0] / parts[1] : parts[0] < 0 ? -DBL_MAX : DBL_MAX;
}

static int print_rate(const void *value, size_t size, FILE *stream)
{
    const double *parts = value;
    return fprintf(stream, "%.*g[(%g)/(%g)]", FINE_DIGITS, quotient(value, size), parts[0], parts[1]);
}

static double magnitude(const void *value, size_t size)
{
    (void)size;
    const double *parts = value;
    return hypot(parts[0], parts[1]);
}

static int print_complex(const void *value, size_t size, FILE *stream)
{
    (void)size;
    const double *parts = value;
    return fprintf(stream, "(%g) +i(%g)", parts[0], parts[1]);
}

/* Tuples. */

static void clear_tuple(void *value)
{
    *(struct tuple *)value = (struct tuple){.minimum = DBL_MAX, .maximum = -DBL_MAX};
}

static void add_tuple(void *value, int sign, const void *other, size_t size)
{
    (void)size;
    struct tuple *a = value;
    const struct tuple *b = other;
    *a = (struct tuple){a->count + (uint32_t)sign * b->count, (sign > 0 ? fmin : fmax)(a->minimum, b->minimum),
                        (sign > 0 ? fmax : fmin)(a->maximum, b->maximum), a->sum + sign * b->sum,
                        a->squares + sign * b->squares};
}

static void scale_tuple(void *value, double factor, size_t size)
{
    (void)size;
    struct tuple *a = value;
    *a = (struct tuple){(uint32_t)truncated(a->count * factor), a->minimum * factor, a->maximum * factor,
                        a->sum * factor, a->squares * factor};
}

static double mean_of_tuple(const void *value, size_t size)
{
    (void)size;
    static const double in_place_of_zero = 1e-256;
    const struct tuple *tuple = value;
    return tuple->sum / (tuple->count ? tuple->count : in_place_of_zero);
}

static int print_tuple(const void *value, size_t size, FILE *stream)
{
    static const double rounding_error = 1e-14;
    const struct tuple *tuple = value;
    int length = fprintf(stream, "(%u,", tuple->count);
    length += print_extreme(VALUE_MINIMUM, tuple->minimum, stream);
    length += fprintf(stream, ",");
    length += print_extreme(VALUE_MAXIMUM, tuple->maximum, stream);
    if (tuple->count == 0)
        return length + fprintf(stream, "):-,-");
    double squared_sum = tuple->sum * tuple->sum,
           variance = (tuple->squares - squared_sum / tuple->count) / tuple->count;
    bool is_constant = fabs(1 - squared_sum / (tuple->count * tuple->squares)) <= rounding_error;
    return length + fprintf(stream, "):%g,%g", mean_of_tuple(value, size), is_constant ? 0 : sqrt(variance));
}

/* Histograms. */

static void clear_histogram(void *value)
{
    *(struct histogram *)value = (struct histogram){DBL_MAX, -DBL_MAX};
}

static bool has_range(const struct histogram *histogram)
{
    return histogram->minimum != DBL_MAX && histogram->maximum != -DBL_MAX;
}

static double edge_of(const struct histogram *histogram, size_t count, size_t edge)
{
    return histogram->minimum + (double)edge * ((histogram->maximum - histogram->minimum) / (double)count);
}

/* The last edge from `edge` on that is not above the point. */
static size_t edge_before(const struct histogram *histogram, size_t count, size_t edge, double point)
{
    while (edge < count && edge_of(histogram, count, edge + 1) <= point)
        edge++;
    return edge;
}

/* The range widens. Only the other's bins are shared out anew, each between two, and nothing is ever subtracted. */
static void add_histogram(void *value, int sign, const void *other, size_t size)
{
    struct histogram *sum = value;
    const struct histogram *added = other;
    if (sign < 0 || !has_range(added))
        return;
    if (!has_range(sum)) {
        memcpy(sum, added, size);
        return;
    }
    sum->minimum = fmin(sum->minimum, added->minimum);
    sum->maximum = fmax(sum->maximum, added->maximum);
    size_t count = (size - sizeof *sum) / sizeof *sum->bins, bin = 0;
    for (size_t i = 0; i < count; i++) {
        double from = edge_of(added, count, i), to = edge_of(added, count, i + 1);
        bin = edge_before(sum, count, bin, from);
        bool is_split = edge_before(sum, count, bin, to) > bin;
        double share = is_split ? (edge_of(sum, count, bin + 1) - from) / (to - from) : 1;
        if (bin < count)
            sum->bins[bin] += added->bins[i] * share;
        if (bin + 1 < count)
            sum->bins[bin + 1] += added->bins[i] * (1 - share);
    }
}

static void scale_histogram(void *value, double factor, size_t size)
{
    struct histogram *histogram = value;
    scale_parts(histogram->bins, factor, size - sizeof *histogram);
}

static double sum_of_bins(const void *value, size_t size)
{
    const struct histogram *histogram = value;
    return sum_of_parts(histogram->bins, size - sizeof *histogram);
}

static int print_histogram(const void *value, size_t size, FILE *stream)
{
    const struct histogram *histogram = value;
    int length = print_extreme(VALUE_MINIMUM, histogram->minimum, stream);
    length += fprintf(stream, ":");
    length += print_parts(histogram->bins, size - sizeof *histogram, stream);
    length += fprintf(stream, ":");
    return length + print_extreme(VALUE_MAXIMUM, histogram->maximum, stream);
}

const struct compound_form *compound_form(enum value_form form)
{
    static const struct compound_form forms[] = {
        [FORM_VECTOR] = {NULL, add_parts, scale_parts, sum_of_parts, print_parts},
        [FORM_RATE] = {NULL, add_parts, scale_parts, quotient, print_rate},
        [FORM_COMPLEX] = {NULL, add_parts, scale_parts, magnitude, print_complex},
        [FORM_TUPLE] = {clear_tuple, add_tuple, scale_tuple, mean_of_tuple, print_tuple},
        [FORM_HISTOGRAM] = {clear_histogram, add_histogram, scale_histogram, sum_of_bins, print_histogram},
    };
    return form == FORM_SCALING_FUNCTION ? &scaling_function_form : &forms[form];
}
