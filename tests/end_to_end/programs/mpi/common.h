/* What the MPI test programs share. Each function that `main` calls is a family, which a test finds by its name. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

#define EXPECT(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))

#define UNMEASURED __attribute__((no_instrument_function, unused)) static

static int rank, size;
static int peer; /* the other one of two */
static int out[64] __attribute__((unused)), in[64] __attribute__((unused));

UNMEASURED void find_rank(void)
{
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    peer = size - 1 - rank;
}

/* Makes the outcome of the next Test call certain. By default this MPI function is not recorded. */
UNMEASURED void await(MPI_Request request)
{
    for (int is_finished = 0; !is_finished;)
        MPI_Request_get_status(request, &is_finished, IGNORE);
}
