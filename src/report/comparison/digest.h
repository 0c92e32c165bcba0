/* What comparing needs of one run: sums by call path. It outlives the run's files, so that one is open at a time. */
#pragma once

#include "report/comparison/disturbance.h"

/* A region, in terms that hold across versions of a program and across tools. */
struct known_region {
    const char *label, *file;
    int32_t line;
    const char *family;   /* a function without parameters, or a construct without its line */
    const char *identity; /* tells the members of a family apart */
    bool is_construct, is_program;
    bool is_work; /* neither communication, synchronisation nor I/O, whose times depend on others */
};

/* Sums are over all locations, without callees, and zero where a report does not count the path. */
struct series {
    const char *name, *label, *unit;
    uint32_t depth; /* in the tree of metrics */
    bool is_wait_state;
    double *sums; /* by path; NULL when all are zero */
};

struct digest {
    const char *title;
    uint32_t group; /* repetitions share one */
    uint32_t ranks, threads;
    double seconds;         /* without MPI_Init and MPI_Finalize */
    double sampling_period; /* 0 unless the times of functions come from samples */
    bool drops_functions;   /* the overhead budget has made some a part of their callers */

    struct string_pool strings;
    struct call_path *paths;      /* growable array */
    struct known_region *regions; /* growable array */
    struct series *series;        /* growable array */
    double *peaks;                /* by path: the chosen metric's largest value on one location */
    struct fastest_calls fastest_calls;
};

/* `metric` must exist. Without `with_all_metrics`, the only other one is time. */
bool digest_make(struct digest *digest, struct report *report, const char *metric, bool with_all_metrics,
                 struct error *error);
void digest_free(struct digest *digest);

/* NULL when the run lacks the metric. */
const struct series *digest_series(const struct digest *digest, const char *metric);
