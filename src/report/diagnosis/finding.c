#include "report/diagnosis/finding.h"

#include <math.h>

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

double seconds_lost_to(const struct finding *findings, enum problem problem)
{
    double seconds = 0;
    for_each (finding, findings)
        seconds += finding->problem == problem ? finding->seconds : 0;
    return seconds;
}
