#include "analysis/timeline.h"

#include <string.h>

#include "analysis/details.h"
#include "base/sorting.h"
#include "base/text_list.h"

void set_slice_ticks(struct timeline *timeline, struct slice *slice, uint64_t ticks)
{
    if (slice->ticks >= LONG_SLICE) {
        timeline->long_slices[slice->ticks - LONG_SLICE] = ticks;
    } else if (ticks < LONG_SLICE) {
        slice->ticks = (uint32_t)ticks;
    } else {
        slice->ticks = LONG_SLICE + (uint32_t)arrlenu(timeline->long_slices);
        arrput(timeline->long_slices, ticks);
    }
}

const struct polling *polling_of_call(const struct timeline *timeline, uint32_t call)
{
    const struct polling *pollings = timeline->operations.pollings;
    size_t at = FIRST_WHERE(i, arrlenu(pollings), pollings[i].call >= call);
    return at < arrlenu(pollings) && pollings[at].call == call ? &pollings[at] : NULL;
}

double *extend_row(double **row, size_t index)
{
    size_t added = excess(index + 1, arrlenu(*row));
    if (added)
        memset(arraddnptr(*row, added), 0, added * sizeof **row);
    return *row;
}

double *make_row(struct timeline *timeline, enum analysis_metric metric, uint32_t path)
{
    if (!timeline->row_of_metric[metric]) {
        arrput(timeline->rows, NULL);
        timeline->row_of_metric[metric] = (uint8_t)arrlenu(timeline->rows);
    }
    return extend_row(&timeline->rows[timeline->row_of_metric[metric] - 1], path);
}

void clear_values(struct timeline *timeline, enum analysis_metric metric)
{
    if (timeline->row_of_metric[metric])
        arrfree(timeline->rows[timeline->row_of_metric[metric] - 1]);
}

void sum_slices(const struct timeline *timeline, double *ticks)
{
    for (size_t i = 0, count = arrlenu(timeline->slices); i < count; i++)
        ticks[timeline->slices[i].path] += (double)(int64_t)slice_ticks(timeline, &timeline->slices[i]);
}

static void operations_free(struct operations *operations)
{
    for_each (membership, operations->memberships) {
        arrfree(membership->visits);
        arrfree(membership->barriers);
    }
    arrfree(operations->channels);
    arrfree(operations->transfers[SENDS]);
    arrfree(operations->transfers[RECEIVES]);
    arrfree(operations->collectives);
    arrfree(operations->window_calls);
    arrfree(operations->handovers);
    arrfree(operations->memberships);
    arrfree(operations->polls);
    arrfree(operations->pollings);
    arrfree(operations->commands);
    arrfree(operations->device_calls);
}

void timeline_free(struct timeline *timeline)
{
    for_each (row, timeline->rows)
        arrfree(*row);
    for_each (row, timeline->counter_rows)
        arrfree(row->values);
    call_tree_free(&timeline->tree);
    operations_free(&timeline->operations);
    arrfree(timeline->paths);
    arrfree(timeline->calls);
    arrfree(timeline->slices);
    arrfree(timeline->long_slices);
    arrfree(timeline->waits);
    free(timeline->wait_of_call);
    arrfree(timeline->meetings);
    arrfree(timeline->rows);
    arrfree(timeline->counter_rows);
    free_texts(timeline->notes);
    details_free(timeline->details);
}
