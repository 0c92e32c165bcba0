/* Messages, bytes and waiting by pair of ranks, as web/matrix/cells.js reads them. Only pairs with a value are kept. */
#include "analysis/parallel/pool.h"
#include "base/sorting.h"
#include "report/page/timeline/chart.h"

/* All pairs of 512 ranks. With more, neighbouring ranks share a row and a column. */
enum { MOST_CELLS = 512 * 512 };

/* A row sends and a column receives. Of all waiting, the row is the rank that was waited for. */
enum measure { MESSAGES, BYTES, LATE_SENDER, LATE_RECEIVER, ALL_WAITING, MEASURE_COUNT };

struct cell {
    uint32_t row, column;
    uint64_t values[MEASURE_COUNT];
};

struct cells {
    struct cell *all; /* growable array */
    struct id_map by_place;
    unsigned shift;   /* a row or column stands for two to the power of this many ranks */
    char padding[64]; /* keeps the next worker's off this cache line */
};

struct matrix {
    const struct report *report;
    struct cells *of_worker;
};

static struct cell *find_cell(struct cells *cells, uint32_t row, uint32_t column)
{
    uint32_t index = id_map_get(&cells->by_place, pair_key(row, column));
    if (unlikely(index == NO_ID)) {
        index = (uint32_t)arrlenu(cells->all);
        arrput(cells->all, ((struct cell){row, column}));
        id_map_put(&cells->by_place, pair_key(row, column), index);
    }
    return &cells->all[index];
}

static void cells_free(struct cells *cells)
{
    arrfree(cells->all);
    id_map_free(&cells->by_place);
}

/* `to` must be at least as coarse. Frees `from`. */
static void move_cells(struct cells *to, struct cells *from)
{
    unsigned shift = to->shift - from->shift;
    for_each (cell, from->all) {
        struct cell *sum = find_cell(to, cell->row >> shift, cell->column >> shift);
        for (size_t i = 0; i < MEASURE_COUNT; i++)
            sum->values[i] += cell->values[i];
    }
    cells_free(from);
}

static void coarsen(struct cells *cells, unsigned least_shift)
{
    while (cells->shift < least_shift || arrlenu(cells->all) > MOST_CELLS) {
        struct cells coarser = {.shift = cells->shift + 1};
        move_cells(&coarser, cells);
        *cells = coarser;
    }
}

static uint64_t *values_of(struct cells *cells, uint32_t sender, uint32_t receiver)
{
    return find_cell(cells, sender >> cells->shift, receiver >> cells->shift)->values;
}

static void add_pairs(struct worker *worker, struct timeline *timeline, void *context)
{
    const struct matrix *matrix = context;
    struct cells *cells = &matrix->of_worker[worker - worker->analysis->workers];
    uint32_t own = rank_of(worker->analysis, timeline->location);
    for_each (traffic, timeline->details->traffic) {
        if (!is_in_focus(matrix->report, timeline, traffic->path))
            continue;
        uint32_t peer = rank_of(worker->analysis, traffic->peer);
        uint64_t *values = traffic->is_fetched ? values_of(cells, peer, own) : values_of(cells, own, peer);
        values[MESSAGES] += traffic->messages;
        values[BYTES] += traffic->bytes;
    }
    for_each (wait, timeline->waits) {
        if (!is_waiting(wait) || wait->metric == METRIC_FINALIZE_WAIT || wait->metric >= METRIC_OMP_MANAGEMENT ||
            (matrix->report->focus && !is_in_focus(matrix->report, timeline, call_path(timeline, wait->call))))
            continue;
        uint32_t causer = rank_of(worker->analysis, wait->causer);
        uint64_t *values = values_of(cells, causer, own);
        values[ALL_WAITING] += wait->duration;
        if (wait->metric == METRIC_LATE_SENDER)
            values[LATE_SENDER] += wait->duration;
        else if (wait->metric == METRIC_LATE_RECEIVER)
            values_of(cells, own, causer)[LATE_RECEIVER] += wait->duration;
    }
    coarsen(cells, 0);
}

static struct cells gather_cells(const struct report *report)
{
    struct analysis *analysis = report->analysis;
    struct matrix matrix = {report, allocate(analysis->worker_count, sizeof *matrix.of_worker)};
    run_per_location(analysis, add_pairs, &matrix);
    struct cells cells = matrix.of_worker[0];
    for (unsigned i = 1; i < analysis->worker_count; i++) {
        coarsen(&cells, matrix.of_worker[i].shift);
        move_cells(&cells, &matrix.of_worker[i]);
    }
    coarsen(&cells, 0);
    free(matrix.of_worker);
    return cells;
}

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return COMPARE(pair_key(a->row, a->column), pair_key(b->row, b->column));
}

/* Each place is the distance from the one before, counted row by row. */
static void write_cells(struct byte_writer *writer, struct cell *cells, uint64_t side)
{
    sort_items(cells, arrlenu(cells), sizeof *cells, compare_cells);
    uint64_t place = 0;
    for_each (cell, cells) {
        put_number(writer, cell->row * side + cell->column - place);
        place = cell->row * side + cell->column;
    }
    for (size_t measure = 0; measure < MEASURE_COUNT; measure++)
        for_each (cell, cells)
            put_number(writer, cell->values[measure]);
}

size_t add_matrix(struct document *document, const struct report *report)
{
    const struct trace *trace = &report->analysis->trace;
    uint64_t rank_count = 0;
    for_each (leader, trace->world)
        if (*leader != NO_ID)
            rank_count = maximum(rank_count, (uint64_t)rank_of(report->analysis, *leader) + 1);
    struct cells cells = gather_cells(report);
    size_t size = 0;
    if (cells.all) {
        uint64_t group = 1ULL << cells.shift;
        for_each (cell, cells.all)
            rank_count = maximum(rank_count, maximum(cell->row, cell->column) * group + 1);
        struct byte_writer writer = {0};
        PUT_NUMBERS(&writer, trace->ticks_per_second, rank_count, group, arrlenu(cells.all));
        write_cells(&writer, cells.all, (rank_count + group - 1) / group);
        size = document_add_bytes(document, "matrix", writer.bytes, writer.size);
        byte_writer_free(&writer);
        if (group > 1)
            document_note_omission(document, "matrix", "Each row and column of the matrix sums up %u ranks.",
                                   (unsigned)group);
    }
    cells_free(&cells);
    return size;
}
