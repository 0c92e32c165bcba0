/* Tells the real changes between group 0 (before) and group 1 (after) of a study from the noise. */
#pragma once

#include "report/comparison/samples.h"

enum { BEFORE, AFTER, SIDES };

/* Fractions. */
struct limits {
    double threshold; /* of the value before */
    double min_share; /* of the whole run's value */
};

enum scope {
    SCOPE_PATH,    /* one call path without its callees */
    SCOPE_NEW,     /* a call path that only one side has, with its callees of that kind */
    SCOPE_GONE,    /* likewise */
    SCOPE_PEAK,    /* one call path on its slowest thread */
    SCOPE_REGION,  /* the calls of a function that are too small one by one; the node is the largest */
    SCOPE_SUBTREE, /* likewise the work at and below a call path */
};

enum change_kind {
    CHANGE_REAL,
    CHANGE_WITH_SCALE,  /* the other number of threads explains it */
    CHANGE_UNCONFIRMED, /* a busy machine may explain it */
};

struct change {
    uint32_t node;
    enum scope scope;
    double before, after;
    enum change_kind kind;
};

struct comparison {
    const struct study *study;
    struct limits limits;
    bool has_two_scales;
    double factors[SIDES]; /* make means over threads comparable: under strong scaling, the numbers of threads */
    struct estimate seconds[SIDES], totals[SIDES];
    int run_trend;          /* 1 or -1 if the whole run is comparable and has changed by the threshold */
    struct change *changes; /* growable array, the largest first */
};

/* Refuses sides that are not repetitions, or not of one program. */
bool check_groups(const struct study *study, struct error *error);

/* Detects the study's scaling unless it is set. */
struct comparison compare_groups(struct study *study, struct limits limits);
void comparison_free(struct comparison *comparison);

/* Any metric's comparable values; `values` is to be freed. */
struct samples comparison_samples(const struct comparison *comparison, uint32_t side, const char *metric);

/* 1 or -1 for a difference that exceeds the threshold, `least` and the spread of the repetitions. Otherwise 0. */
int trend_of(const struct comparison *comparison, struct estimate before, struct estimate after, double least);

/* What a time that depends on other processes or on the file system must change by, as a share of the run. */
double erratic_share(const struct comparison *comparison);
