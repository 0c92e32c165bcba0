/* Predicts what a change to the program would save, by replaying the run's dependencies with changed work. Needs an
 * analysis that has kept its details. */
#pragma once

#include "analysis/context.h"

enum change_kind {
    CHANGE_SHARE,         /* each visit's work is spread evenly over those who could do it */
    CHANGE_SHARE_BY_STEP, /* likewise all the work between two calls that they all make */
    CHANGE_LEVEL,         /* likewise, but who has more other work there gets less */
    CHANGE_REMOVE_EXCESS, /* nobody works longer than the one who works least */
    CHANGE_PARALLELISE,   /* all threads of a rank take part in the work */
    CHANGE_REMOVE,        /* the work takes no time */
    CHANGE_NO_WAITING,    /* the calls wait for nobody */
};

struct change {
    enum change_kind kind;
    const bool *paths;   /* what is changed, by call path of the analysis */
    bool is_within_rank; /* work is compared among the threads of each rank, and not among all */
};

/* The seconds by which the last rank would reach MPI_Finalize, or its end, sooner. */
double forecast_saving(struct analysis *analysis, const struct change *change);
