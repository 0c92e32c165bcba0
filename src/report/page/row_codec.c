#include "report/page/row_codec.h"

#include <math.h>

#include "base/memory.h"
#include "report/page/document.h"
#include "report/page/own_values.h"

struct row_summary summarize_row(const double *row, size_t length, enum value_type type)
{
    struct row_summary summary = {
        .least = INFINITY, .most = -INFINITY, .length = (uint32_t)length, .is_integral = is_integral(type)};
    for (size_t i = 0; i < length; i++) {
        if (row[i] == 0)
            continue;
        summary.total += row[i];
        summary.magnitude += fabs(row[i]);
        summary.least = row[i] < summary.least ? row[i] : summary.least;
        summary.most = row[i] > summary.most ? row[i] : summary.most;
        summary.count++;
    }
    if (!is_additive(type))
        summary.total = type == VALUE_MINIMUM ? summary.least : summary.most;
    return summary;
}

static bool has_steps(enum row_width width)
{
    return width == WIDTH_COARSE || width == WIDTH_FINE;
}

static double most_steps(enum row_width width)
{
    return width == WIDTH_COARSE ? UINT8_MAX : UINT16_MAX;
}

bool is_rounded(const struct row_summary *summary, enum row_width width)
{
    return has_steps(width) && !(summary->is_integral && summary->most - summary->least <= most_steps(width));
}

static size_t bitmap_size(const struct row_summary *summary)
{
    return summary->count < summary->length ? (summary->length + 7) / 8 : 0;
}

size_t encoded_row_size(const struct row_summary *summary, enum row_width width)
{
    if (width == WIDTH_LEFT_OUT)
        return 1;
    return 1 + bitmap_size(summary) + (has_steps(width) ? 2 * sizeof(double) : 0) + (size_t)summary->count * width;
}

enum row_width best_width(const struct row_summary *summary, enum row_width wanted)
{
    enum row_width lossless = summary->least == summary->most      ? WIDTH_EVEN
                              : !is_rounded(summary, WIDTH_COARSE) ? WIDTH_COARSE
                              : !is_rounded(summary, WIDTH_FINE)   ? WIDTH_FINE
                                                                   : WIDTH_EXACT;
    if (encoded_row_size(summary, WIDTH_EXACT) < encoded_row_size(summary, lossless))
        lossless = WIDTH_EXACT;
    return encoded_row_size(summary, lossless) <= encoded_row_size(summary, wanted) ? lossless : wanted;
}

static void put_bitmap(uint8_t **output, const double *row, const struct row_summary *summary)
{
    uint8_t *bits = allocate(bitmap_size(summary), 1);
    for (size_t i = 0; i < summary->length; i++)
        bits[i / 8] |= (row[i] != 0) << i % 8;
    append_bytes(output, bits, bitmap_size(summary));
    free(bits);
}

static void put_steps(uint8_t **output, const double *row, const struct row_summary *summary, enum row_width width)
{
    double step =
        is_rounded(summary, width) ? summary->most / most_steps(width) - summary->least / most_steps(width) : 1;
    append_bytes(output, (double[]){summary->least, step}, 2 * sizeof(double));
    uint8_t *bytes = allocate(summary->count, width), *next = bytes;
    for (size_t i = 0; i < summary->length; i++) {
        if (row[i] == 0)
            continue;
        double steps = (row[i] - summary->least) / step + 0.5;
        uint16_t code = (uint16_t)(steps < most_steps(width) ? steps : most_steps(width));
        *next++ = (uint8_t)code;
        if (width == WIDTH_FINE)
            *next++ = code >> 8;
    }
    append_bytes(output, bytes, (size_t)(next - bytes));
    free(bytes);
}

void encode_row(uint8_t **output, const double *row, const struct row_summary *summary, enum row_width width)
{
    bool is_sparse = width != WIDTH_LEFT_OUT && bitmap_size(summary);
    append_bytes(output,
                 &(uint8_t){width | (is_sparse ? ROW_SPARSE : 0) | (is_rounded(summary, width) ? ROW_ROUNDED : 0)}, 1);
    if (is_sparse)
        put_bitmap(output, row, summary);
    if (has_steps(width))
        put_steps(output, row, summary, width);
    for (size_t i = 0; width == WIDTH_EXACT && i < summary->length; i++)
        if (row[i] != 0)
            append_bytes(output, &row[i], sizeof *row);
}
