/* Streams the events of this process's locations into their timelines. */
#pragma once

#include "analysis/context.h"

/* The threads of one process that form an OpenMP team. */
struct team {
    uint32_t communicator;
    uint32_t master; /* NO_ID if its events are missing */
    struct fork {
        uint64_t time, join_time;
        uint32_t path; /* among `fork_paths` */
    } * forks;         /* growable array: one for each of its parallel regions */
    struct team_member {
        uint32_t location, membership;
    } * members; /* growable array, in order of location */
};

struct teams {
    struct team *all; /* growable array, indexed by a membership's `team` */
    struct id_map by_process_and_communicator;
    struct call_tree fork_paths;
};

void replay_locations(struct analysis *analysis, struct teams *teams);
void teams_free(struct teams *teams);
