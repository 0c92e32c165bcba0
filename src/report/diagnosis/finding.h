/* One thing to fix. docs/report.md says how findings are made. */
#pragma once

#include "report/diagnosis/survey.h"

/* Less than this share of all time is not worth a finding. */
#define SMALLEST_FINDING 0.01

enum { LISTED_SITES = 3 };

enum problem {
    /* Work that makes others wait. */
    PROBLEM_LATE_RANK,
    PROBLEM_SERIALISATION,
    PROBLEM_LATE_THREAD,
    PROBLEM_LOCK,
    PROBLEM_CONDITION,
    PROBLEM_JOIN,
    PROBLEM_SERIAL_CODE,
    /* The same, where only the work shows it. */
    PROBLEM_RANK_IMBALANCE,
    PROBLEM_THREAD_IMBALANCE,
    /* The host and its device take turns. */
    PROBLEM_LATE_LAUNCH,
    PROBLEM_DEVICE_COPY,
    PROBLEM_DEVICE_LATENCY,
    /* Time that goes into the calls themselves. */
    PROBLEM_UNEXPLAINED_WAITING,
    PROBLEM_IDLE_AMONG_TASKS,
    PROBLEM_TRANSFER,
    PROBLEM_UNMATCHED_CALLS,
    PROBLEM_MPI_TIME,
    PROBLEM_THREAD_OVERHEAD,
    PROBLEM_BARRIER_TIME,
    PROBLEM_TINY_TASKS,
    PROBLEM_ORDERED,
    PROBLEM_LOCK_TIME,
    PROBLEM_IO,
    PROBLEM_DEVICE_CALLS,
    PROBLEM_COUNT,
};

struct site {
    uint32_t metric, path;
    double seconds;
};

/* The largest so far, in descending order. */
struct top_sites {
    struct site all[LISTED_SITES + 1];
    size_t count;
};

struct finding {
    enum problem problem;
    double seconds;
    double caused_waiting; /* the part of that which slow transfers make others wait */
    uint32_t *paths;       /* growable array: all that a fix would change */
    struct top_sites sites;

    struct site cause; /* its path is NO_ID if there is none */
    struct top_sites contributors;
    double *cause_by_location;

    struct episode episode;           /* none if it ends at 0 */
    double saving, saving_if_removed; /* NAN if unknown */
    bool is_replayed;
    bool is_levelled; /* the saving needs parts that make up for other work, not even ones */
};

/* Appends one to a growable array, and returns it. */
struct finding *add_finding(struct finding **findings, enum problem problem);
void finding_free(struct finding *finding);

void offer_site(struct top_sites *sites, struct site site);

/* A growable array, the largest first. */
void sort_sites(struct site *sites);

/* Each appends to a growable array. The second leaves out what the first has explained, and so does the third. */
void find_waiting(struct survey *survey, struct finding **findings);
void find_imbalance(struct survey *survey, struct finding **findings);
void find_costly_calls(struct survey *survey, struct finding **findings);

/* The same, for the waiting around OpenMP tasks that those have not explained. */
void find_idleness_among_tasks(struct survey *survey, struct finding **findings);

double seconds_lost_to(const struct finding *findings, enum problem problem);

/* Gives a finding that has no episode the longest call at its first site, if there is a trace. */
void find_episode(const struct report *report, struct finding *finding);

/* By a replay where there is a trace, and else from the sums. */
void estimate_savings(struct survey *survey, struct finding *finding);

/* The run time that would be saved if MPI's transfers took no time. */
double saving_of_ideal_network(struct survey *survey);
