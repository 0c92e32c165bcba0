/* Several runs of a program, in groups of repetitions, on one call tree. A zeroed study is empty. */
#pragma once

#include "base/containers.h"
#include "report/comparison/digest.h"

/* What stays the same on more threads: all the work together (strong), or that of each thread (weak). */
enum scaling { SCALING_UNKNOWN, SCALING_STRONG, SCALING_WEAK };

struct study {
    const char *metric, *focus;
    enum scaling scaling;
    struct digest *runs; /* growable array */

    /* The rest is from study_join. The paths of the joint tree are called nodes. Node 0 is the program. */
    struct call_tree tree;
    const struct known_region **regions; /* growable array by node: as the last run has it */
    uint32_t **nodes;                    /* growable array by run, then by its path */

    /* From assess_disturbance. */
    bool is_disturbed;
    bool *is_regular; /* by node: all runs know its fastest calls */
};

/* With `bridges_gaps`, for groups 0 and 1: where only one group has a function (the other was filtered, inlined or
 * measured by another tool), the callees that both have are joined below its caller. */
void study_join(struct study *study, bool bridges_gaps);
void study_free(struct study *study);

static inline size_t node_count(const struct study *study)
{
    return arrlenu(study->tree.paths);
}

/* The first of a group that is not empty. */
const struct digest *study_run(const struct study *study, uint32_t group);

/* Whether all runs have it. */
bool study_has_metric(const struct study *study, const char *metric);

/* What is studied, in words. */
const char *study_label(const struct study *study);

/* "rank" where all runs have one thread a rank, else "thread". */
const char *study_worker(const struct study *study);

/* An object with `call_path`, `file` and `line`, as print_place takes it. */
json_t *describe_node(const struct study *study, uint32_t node);

/* An object with `runs`, `ranks` and `threads`. */
json_t *describe_group(const struct study *study, uint32_t group);
