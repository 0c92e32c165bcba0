#include "report/comparison/study.h"

#include "report/diagnosis/sites.h"

enum { LISTED_REGIONS = 64 }; /* a deeper call path keeps its innermost regions */

void study_free(struct study *study)
{
    for_each (run, study->runs)
        digest_free(run);
    for_each (nodes, study->nodes)
        free(*nodes);
    free(study->is_regular);
    arrfree(study->runs);
    arrfree(study->nodes);
    arrfree(study->regions);
    call_tree_free(&study->tree);
}

const struct digest *study_run(const struct study *study, uint32_t group)
{
    const struct digest *run = study->runs;
    while (run->group != group)
        run++;
    return run;
}

bool study_has_metric(const struct study *study, const char *metric)
{
    for_each (run, study->runs)
        if (!digest_series(run, metric))
            return false;
    return true;
}

const char *study_label(const struct study *study)
{
    return study->is_disturbed ? "Time at the pace of the fastest calls (the machine was busy)"
                               : digest_series(study->runs, study->metric)->label;
}

const char *study_worker(const struct study *study)
{
    for_each (run, study->runs)
        if (run->threads != run->ranks)
            return "thread";
    return "rank";
}

json_t *describe_node(const struct study *study, uint32_t node)
{
    const struct known_region *region = study->regions[node];
    json_t *names = json_array();
    do {
        json_array_insert_new(names, 0, json_text(study->regions[node]->label));
        node = study->tree.paths[node].parent;
    } while (node != NO_ID && node != 0 && json_array_size(names) < LISTED_REGIONS);
    return json_pack("{s:o, s:o, s:o}", "call_path", names, "file", json_text(region->file), "line",
                     region->file ? json_integer(region->line) : json_null());
}

json_t *describe_group(const struct study *study, uint32_t group)
{
    json_t *titles = json_array();
    for_each (run, study->runs)
        if (run->group == group)
            json_array_append_new(titles, json_text(run->title));
    const struct digest *run = study_run(study, group);
    return json_pack("{s:o, s:I, s:I}", "runs", titles, "ranks", (json_int_t)run->ranks, "threads",
                     (json_int_t)run->threads);
}
