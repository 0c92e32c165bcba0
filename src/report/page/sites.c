#include "report/page/sites.h"

#include "base/containers.h"

void append_sites(json_t ***sites, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        arrput(*sites, json_array_get(array, i));
}

json_t **sites_of_findings(const json_t *diagnosis)
{
    json_t **sites = NULL, *findings = json_object_get(diagnosis, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i), *cause = json_object_get(finding, "cause");
        append_sites(&sites, json_object_get(finding, "sites"));
        if (json_is_object(cause))
            arrput(sites, cause);
        append_sites(&sites, json_object_get(finding, "contributors"));
    }
    return sites;
}
