#include "report/diagnosis/causes.h"

#include <math.h>

#include "base/sorting.h"
#include "report/diagnosis/devices.h"

/* Two causes with the same site are one if this much of them lies on the same locations, unless one dwarfs the other.
 */
static const double same_locations = 0.6, dwarfing = 4;
/* A site can stand for a cause if it has this much of the largest site's loss. */
static const double notable_site = 0.2;
/* A caller stands for its callee if that has this much of its loss. */
static const double nearly_all = 0.9;

struct grouping {
    struct survey *survey;
    const struct evidence *evidence;
    struct finding *groups; /* growable array */
    uint32_t *group_of;     /* by path, or NO_ID */
    double *with_callees;
};

/* Going from callees to callers, a path becomes a cause as soon as enough has gathered below it. */
static void form_groups(struct grouping *grouping)
{
    struct survey *survey = grouping->survey;
    const double *seconds = grouping->evidence->seconds;
    double *gathered = allocate(survey->path_count, sizeof *gathered);
    double enough = fmax(SMALLEST_FINDING * survey->total_time / 2, sum_of(seconds, survey->path_count) / 1000);
    for (uint32_t path = (uint32_t)survey->path_count; path-- > 0;) {
        uint32_t caller = caller_of(survey, path);
        gathered[path] += seconds[path];
        grouping->with_callees[path] += seconds[path];
        grouping->group_of[path] = gathered[path] > enough ? (uint32_t)arrlenu(grouping->groups) : NO_ID;
        if (gathered[path] > enough) {
            struct finding *group = add_finding(&grouping->groups, grouping->evidence->problem);
            group->cause = (struct site){grouping->evidence->metric, path, gathered[path]};
            group->cause_by_location = allocate(survey->location_count, sizeof(double));
        } else if (caller != NO_ID) {
            gathered[caller] += gathered[path];
        }
        if (caller != NO_ID)
            grouping->with_callees[caller] += grouping->with_callees[path];
    }
    free(gathered);
}

static void fill_groups(struct grouping *grouping)
{
    struct survey *survey = grouping->survey;
    const struct evidence *evidence = grouping->evidence;
    for (uint32_t path = 0; path < survey->path_count; path++) {
        if (grouping->group_of[path] == NO_ID && caller_of(survey, path) != NO_ID)
            grouping->group_of[path] = grouping->group_of[caller_of(survey, path)];
        if (grouping->group_of[path] == NO_ID || !(evidence->seconds[path] > 0))
            continue;
        struct finding *group = &grouping->groups[grouping->group_of[path]];
        arrput(group->paths, path);
        group->seconds += evidence->seconds[path];
        const double *row = row_of(survey, evidence->metric, path);
        double sum = sum_of(row, survey->location_count);
        for (size_t id = 0; id < survey->location_count && sum > 0; id++)
            group->cause_by_location[id] += row[id] * evidence->seconds[path] / sum;
    }
}

static int compare_sites(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    return COMPARE(a->cause, b->cause) ?: COMPARE(a->site.path, b->site.path) ?: COMPARE(a->site.metric, b->site.metric);
}

/* A growable array with one link for each group and site, in which `cause` is the group. */
static struct link *links_of_groups(const struct grouping *grouping)
{
    struct link *links = NULL;
    for_each (link, grouping->evidence->links)
        if (grouping->group_of[link->cause] != NO_ID) {
            arrput(links, *link);
            arrlast(links).cause = grouping->group_of[link->cause];
        }
    sort_items(links, arrlenu(links), sizeof *links, compare_sites);
    size_t count = 0;
    for_each (link, links) {
        struct link *same = count > 0 && compare_sites(&links[count - 1], link) == 0 ? &links[count - 1] : NULL;
        double seconds = link->site.seconds + (same ? same->site.seconds : 0);
        if (!same || link->worst_seconds > same->worst_seconds)
            *(same ?: &links[count++]) = *link;
        links[count - 1].site.seconds = seconds;
    }
    arrsetlen(links, count);
    return links;
}

static long nearness(const struct survey *survey, uint32_t a, uint32_t b)
{
    uint32_t caller = common_caller(survey, a, b);
    return caller == NO_ID ? -1 : (long)survey->paths[caller].depth;
}

/* A delay often costs most at some later barrier, but the site next to it is the one that tells the story. */
static void choose_sites(const struct survey *survey, struct finding *group, const struct link *links, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, links[i].site.seconds);
    const struct link *first = NULL;
    long best = 0;
    for (const struct link *link = links; link < links + count; link++) {
        if (link->site.seconds < notable_site * largest)
            continue;
        long near = nearness(survey, group->cause.path, link->site.path);
        if (!first || near > best || (near == best && link->site.seconds > first->site.seconds)) {
            first = link;
            best = near;
        }
    }
    group->sites = (struct top_sites){{{.seconds = INFINITY}}, 1};
    for (const struct link *link = links; link < links + count; link++)
        if (link != first && link->site.seconds >= notable_site * largest / 2)
            offer_site(&group->sites, link->site);
    if (first) {
        group->sites.all[0] = first->site;
        group->episode = first->worst;
    }
}

static void find_sites(struct grouping *grouping)
{
    struct link *links = links_of_groups(grouping);
    for (size_t first = 0, end = 0; first < arrlenu(links); first = end) {
        while (end < arrlenu(links) && links[end].cause == links[first].cause)
            end++;
        choose_sites(grouping->survey, &grouping->groups[links[first].cause], links + first, end - first);
    }
    arrfree(links);
}

/* Until a cause is named, its seconds are those of its largest part. Causes without a site each need their own fix. */
static bool belong_together(const struct survey *survey, const struct finding *a, const struct finding *b)
{
    if (a->sites.count == 0 || b->sites.count == 0 || a->sites.all[0].path != b->sites.all[0].path ||
        common_caller(survey, a->cause.path, b->cause.path) == NO_ID ||
        survey->paths[a->cause.path].is_on_device != survey->paths[b->cause.path].is_on_device ||
        is_gap(survey, a->cause.path) != is_gap(survey, b->cause.path))
        return false;
    if (fmax(a->cause.seconds, b->cause.seconds) > dwarfing * fmin(a->cause.seconds, b->cause.seconds))
        return false;
    double overlap = 0;
    for (size_t id = 0; id < survey->location_count; id++)
        overlap += fmin(a->cause_by_location[id] / a->seconds, b->cause_by_location[id] / b->seconds);
    return overlap >= same_locations;
}

static void absorb(struct grouping *grouping, struct finding *group, struct finding *other)
{
    group->seconds += other->seconds;
    group->cause.seconds = fmax(group->cause.seconds, other->cause.seconds);
    group->cause.path = common_caller(grouping->survey, group->cause.path, other->cause.path);
    for (size_t id = 0; id < grouping->survey->location_count; id++)
        group->cause_by_location[id] += other->cause_by_location[id];
    for_each (path, other->paths) {
        arrput(group->paths, *path);
        grouping->group_of[*path] = (uint32_t)(group - grouping->groups);
    }
    other->seconds = 0;
}

static void merge_groups(struct grouping *grouping)
{
    for_each (group, grouping->groups)
        for (struct finding *other = grouping->groups; other < group && group->seconds > 0; other++)
            if (other->seconds > 0 && belong_together(grouping->survey, other, group))
                absorb(grouping, other, group);
}

/* Of main > solve > work, with nothing else in solve, a user knows solve best. */
static void name_cause(const struct grouping *grouping, struct finding *group)
{
    const struct survey *survey = grouping->survey;
    for (uint32_t caller; (caller = caller_of(survey, group->cause.path)) != NO_ID; group->cause.path = caller)
        if (group->seconds < nearly_all * grouping->with_callees[caller] || survey->paths[caller].depth <= 1 ||
            (group->sites.count > 0 && common_caller(survey, caller, group->sites.all[0].path) == caller))
            break;
    group->cause.seconds = group->seconds;
    for_each (path, group->paths)
        if (grouping->evidence->seconds[*path] >= group->seconds / 20)
            offer_site(&group->contributors,
                       (struct site){group->cause.metric, *path, grouping->evidence->seconds[*path]});
}

void add_causes(struct survey *survey, const struct evidence *evidence, struct finding **findings)
{
    struct grouping grouping = {survey, evidence, NULL, allocate(survey->path_count, sizeof *grouping.group_of),
                                allocate(survey->path_count, sizeof *grouping.with_callees)};
    form_groups(&grouping);
    if (grouping.groups) {
        fill_groups(&grouping);
        find_sites(&grouping);
        merge_groups(&grouping);
        find_sites(&grouping);
    }
    for_each (group, grouping.groups) {
        if (group->seconds < SMALLEST_FINDING * survey->total_time || group->seconds == 0) {
            finding_free(group);
            continue;
        }
        name_cause(&grouping, group);
        arrput(*findings, *group);
    }
    arrfree(grouping.groups);
    free(grouping.group_of);
    free(grouping.with_callees);
}
