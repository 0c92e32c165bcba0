#include "report/score/score_table.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/containers.h"
#include "base/sorting.h"
#include "format/filter_syntax.h"

const char *const score_order_names[] = {"maxbuffer", "totaltime", "timepervisit", "visits", "name"};

struct table {
    const struct score *score;
    FILE *stream;
    int bytes_width, visits_width, hits_width, time_width, time_per_visit_width;
};

struct number_text with_commas(uint64_t number)
{
    struct number_text result = {""};
    char digits[24], *next = result.text;
    for (int length = snprintf(digits, sizeof digits, "%" PRIu64, number), i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}

/* Always one more than the truncated number, so that the text is a sufficient SCOREP_TOTAL_MEMORY. */
static struct number_text size_text(uint64_t bytes)
{
    static const char *const units[] = {" bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes > 4096; bytes /= 1024)
        unit++;
    struct number_text result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 "%s", bytes + 1, units[unit]);
    return result;
}

static const char *name_of(const struct score_row *row)
{
    return row->region ? row->region->name : score_types[row->type].name;
}

static int compare_rows(const void *first, const void *second, void *order)
{
    const struct score_row *a = first, *b = second;
    int results[] = {
        [BY_MAX_BUFFER] = COMPARE(b->max_bytes, a->max_bytes),
        [BY_TOTAL_TIME] = COMPARE(b->time, a->time),
        [BY_TIME_PER_VISIT] = COMPARE(microseconds_per_visit(a), microseconds_per_visit(b)),
        [BY_VISITS] = COMPARE(b->visits, a->visits),
        [BY_NAME] = *(enum score_order *)order == BY_NAME ? strcmp(name_of(a), name_of(b)) : 0,
    };
    int result = results[*(enum score_order *)order];
    return result ? result : a->region ? COMPARE(a->region, b->region) : COMPARE(a->type, b->type);
}

static void sort_rows(struct score_row *rows, size_t count, enum score_order order)
{
    if (count > 0)
        qsort_r(rows, count, sizeof *rows, compare_rows, &order);
}

static void print_headlines(const struct score *score, FILE *stream)
{
    const uint64_t chunk = 2 << 20;
    const struct score_row *all = &score->filtered_types[SCORE_ALL];
    uint64_t memory = MAX(all->max_bytes, chunk) + chunk * score->most_locations;
    fprintf(stream, "\nEstimated aggregate size of event trace:                   %s\n",
            size_text(all->total_bytes).text);
    fprintf(stream, "Estimated requirements for largest trace buffer (max_buf): %s\n", size_text(all->max_bytes).text);
    fprintf(stream, "Estimated memory requirements (SCOREP_TOTAL_MEMORY):       %s\n", size_text(memory).text);
    if (memory > UINT32_MAX)
        fputs("(warning: A trace this large will be flushed during the run, which distorts it.\n"
              " Filter out USR regions that are short and often called, or else set\n"
              " SCOREP_TOTAL_MEMORY=4G or more to make the flushes rare.)\n\n",
              stream);
    else
        fprintf(stream,
                "(hint: When tracing set SCOREP_TOTAL_MEMORY=%s to avoid intermediate flushes\n"
                " or reduce requirements using USR regions filters.)\n\n",
                size_text(memory).text);
}

static struct table start_table(const struct score *score, FILE *stream)
{
    const struct score_row *all = &score->types[SCORE_ALL];
    int time_length = snprintf(NULL, 0, "%.2f", all->time);
    struct table table = {
        score,
        stream,
        .bytes_width = MAX(10, (int)strlen(with_commas(all->max_bytes).text)),
        .visits_width = MAX(6, (int)strlen(with_commas(all->visits).text)),
        .hits_width = MAX(4, (int)strlen(with_commas(all->hits).text)),
        .time_width = MAX(7, time_length),
        .time_per_visit_width = MAX(14, time_length + snprintf(NULL, 0, "%.2f", microseconds_per_visit(all))),
    };
    fprintf(stream, "flt     type %*s %*s", table.bytes_width, "max_buf[B]", table.visits_width, "visits");
    if (score->has_samples)
        fprintf(stream, " %*s", table.hits_width, "hits");
    fprintf(stream, " %*s time[%%] %*s  region\n", table.time_width, "time[s]", table.time_per_visit_width,
            "time/visit[us]");
    return table;
}

static void print_row(const struct table *table, const struct score_row *row, char mark, const char *name,
                      const char *suffix)
{
    if (row->total_bytes == 0)
        return;
    double total_time = table->score->types[SCORE_ALL].time;
    fprintf(table->stream, " %c  %8s %*s %*s", table->score->has_filter ? mark : ' ', score_types[row->type].name,
            table->bytes_width, with_commas(row->max_bytes).text, table->visits_width, with_commas(row->visits).text);
    if (table->score->has_samples)
        fprintf(table->stream, " %*s", table->hits_width, with_commas(row->hits).text);
    fprintf(table->stream, " %*.2f %7.1f %*.2f  %s%s\n", table->time_width, row->time,
            total_time ? 100 / total_time * row->time : 0, table->time_per_visit_width, microseconds_per_visit(row),
            name, suffix);
}

static void print_types(const struct table *table, enum score_order order)
{
    struct score_row rows[SCORE_TYPE_COUNT];
    memcpy(rows, table->score->types, sizeof rows);
    sort_rows(rows, SCORE_TYPE_COUNT, order);
    for (const struct score_row *row = rows; row < rows + SCORE_TYPE_COUNT; row++)
        print_row(table, row, '-', name_of(row), "");
    if (!table->score->has_filter)
        return;

    fputc('\n', table->stream);
    memcpy(rows, table->score->filtered_types, sizeof rows);
    sort_rows(rows + 1, SCORE_TYPE_COUNT - 1, order);
    for (const struct score_row *row = rows; row < rows + SCORE_TYPE_COUNT; row++)
        if (row->type == SCORE_FLT)
            print_row(table, row, '+', name_of(row), "");
        else
            print_row(table, row, score_types[row->type].is_filterable ? '*' : '-', name_of(row), "-FLT");
}

void score_print(struct score *score, struct score_style style, FILE *stream)
{
    print_headlines(score, stream);
    struct table table = start_table(score, stream);
    print_types(&table, style.order);
    sort_rows(score->regions, arrlenu(score->regions), style.order);
    if (!style.lists_regions)
        return;
    fputc('\n', stream);
    for_each (row, score->regions) {
        const char *name = style.shows_symbols ? symbol_of(row->region) : row->region->name;
        char *quoted = style.shows_symbols && score_types[row->type].is_filterable ? filter_quote(name) : NULL;
        print_row(&table, row, row->is_removed ? '+' : '-', quoted ? quoted : name, "");
        free(quoted);
    }
}
