#include "report/diagnosis/finding.h"

#include <math.h>

#include "base/sorting.h"

#include "analysis/context.h"

struct finding *add_finding(struct finding **findings, enum problem problem)
{
    arrput(*findings, ((struct finding){problem, .cause.path = NO_ID, .saving = NAN, .saving_if_removed = NAN}));
    return &arrlast(*findings);
}

void finding_free(struct finding *finding)
{
    arrfree(finding->paths);
    free(finding->cause_by_location);
}

void offer_site(struct top_sites *sites, struct site site)
{
    if (!(site.seconds > 0))
        return;
    size_t place = sites->count;
    for (; place > 0 && sites->all[place - 1].seconds < site.seconds; place--)
        sites->all[place] = sites->all[place - 1];
    sites->all[place] = site;
    sites->count += sites->count < LISTED_SITES;
}

static int compare_sizes(const void *left, const void *right)
{
    return COMPARE(((const struct site *)right)->seconds, ((const struct site *)left)->seconds);
}

void sort_sites(struct site *sites)
{
    sort_items(sites, arrlenu(sites), sizeof *sites, compare_sizes);
}

double seconds_lost_to(const struct finding *findings, enum problem problem)
{
    double seconds = 0;
    for_each (finding, findings)
        seconds += finding->problem == problem ? finding->seconds : 0;
    return seconds;
}

void find_episode(const struct report *report, struct finding *finding)
{
    if (!report->analysis || finding->episode.last > 0 || finding->sites.count == 0)
        return;
    struct episode *longest = &finding->episode;
    for_each_timeline (timeline, report->analysis)
        for_each (call, timeline->calls) {
            if (call->leave - call->enter <= longest->last - longest->first)
                continue;
            uint32_t path = timeline->paths[timeline->slices[call->slice].path].global_id;
            if (path != NO_ID && report->cube_paths[path] == finding->sites.all[0].path)
                *longest = (struct episode){timeline->location, call->enter, call->leave};
        }
}
