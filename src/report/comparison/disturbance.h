/* On a busy machine, a program loses its cores now and then. That can double the time of a function, but leaves its
 * fastest call as it is. Only functions without callees, which each of their threads calls often, tell of this. */
#pragma once

#include "report/diagnosis/survey.h"

/* Where the fastest call takes less than this share of the mean, the calls differ by nature. */
#define LEAST_REGULARITY 0.2

/* Calls are inflated if their mean is this far above the fastest. */
#define INFLATION 1.15

/* A witness has this share of all the work. */
#define WITNESS_SHARE 0.02
enum { FEWEST_WITNESSES = 2 };

/* By path: the time if all calls were as fast as the fastest on their thread, or 0 if the path cannot tell. */
struct fastest_calls {
    double *sums;
    bool is_disturbed; /* all the larger of these functions, and at least two, have had calls held up */
};

/* `is_work` is by path. `sums` is to be freed. */
struct fastest_calls find_fastest_calls(struct survey *survey, const bool *is_work);
