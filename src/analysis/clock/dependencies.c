#include "analysis/clock/dependencies.h"

#include "analysis/parallel/pool.h"
#include "base/sorting.h"

void dependencies_start(struct analysis *analysis)
{
    if (!analysis->options->keeps_details)
        return;
    analysis->dependencies = allocate(1, sizeof *analysis->dependencies);
    analysis->dependencies->of_location = allocate(analysis->count, sizeof(struct dependency *));
    for_each_timeline (timeline, analysis)
        timeline->hub_count = 0;
}

static void sort_by_node(struct worker *worker, struct timeline *timeline, void *context)
{
    (void)context;
    struct dependency *own = worker->analysis->dependencies->of_location[timeline->location];
    sort_by_first_field(own, arrlenu(own), sizeof *own, first_hub(timeline) + timeline->hub_count);
}

void dependencies_sort(struct analysis *analysis)
{
    struct dependency **lists = analysis->dependencies->of_location;
    if (analysis->dependencies->is_sorted)
        return;
    analysis->dependencies->is_sorted = true;
    for (uint32_t location = 0; location < analysis->count; location++) {
        size_t kept = 0;
        for_each (dependency, lists[location])
            if (dependency->location == location)
                lists[location][kept++] = *dependency;
            else
                arrput(lists[dependency->location], *dependency);
        arrsetlen(lists[location], kept);
    }
    run_per_location(analysis, sort_by_node, NULL);
}

void dependencies_free(struct analysis *analysis)
{
    if (!analysis->dependencies)
        return;
    for (uint32_t location = 0; location < analysis->count; location++)
        arrfree(analysis->dependencies->of_location[location]);
    free(analysis->dependencies->of_location);
    free(analysis->dependencies->node_times);
    free(analysis->dependencies);
    analysis->dependencies = NULL;
    for_each_timeline (timeline, analysis)
        timeline->hub_count = 0;
}
