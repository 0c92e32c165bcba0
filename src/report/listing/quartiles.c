#include "report/listing/quartiles.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/sorting.h"

/* Moves a marker by one rank: along the parabola through its neighbours, or straight if that would pass one. */
static void move_marker(double *height, double *rank, int step)
{
    double below = rank[0] - rank[-1], above = rank[1] - rank[0];
    double curved = height[0] + step / (below + above) *
                                    ((below + step) * (height[1] - height[0]) / above +
                                     (above - step) * (height[0] - height[-1]) / below);
    if (height[-1] < curved && curved < height[1])
        *height = curved;
    else
        *height += step * (height[step] - height[0]) / (rank[step] - rank[0]);
    *rank += step;
}

void estimate_quartiles(const double *values, size_t count, double heights[QUARTILE_COUNT])
{
    double first[QUARTILE_COUNT], ranks[QUARTILE_COUNT] = {0, 1, 2, 3, 4};
    size_t first_count = MIN(count, QUARTILE_COUNT);
    sort_reals(memcpy(first, values, first_count * sizeof *values), first_count);
    if (count < QUARTILE_COUNT) {
        double known[] = {first[0], NAN, (first[(count - 1) / 2] + first[count / 2]) / 2, NAN, first[count - 1]};
        memcpy(heights, known, sizeof known);
        return;
    }
    memcpy(heights, first, sizeof first);
    for (size_t i = QUARTILE_COUNT; i < count; i++) {
        heights[MINIMUM] = MIN(heights[MINIMUM], values[i]);
        heights[MAXIMUM] = MAX(heights[MAXIMUM], values[i]);
        for (int marker = LOWER_QUARTILE; marker <= MAXIMUM; marker++)
            ranks[marker] += marker == MAXIMUM || values[i] < heights[marker];
        for (int marker = LOWER_QUARTILE; marker <= UPPER_QUARTILE; marker++) {
            double lag = (double)i * marker / MAXIMUM - ranks[marker];
            int step = lag < 0 ? -1 : 1;
            if (fabs(lag) >= 1 && fabs(ranks[marker + step] - ranks[marker]) > 1)
                move_marker(&heights[marker], &ranks[marker], step);
        }
    }
}
