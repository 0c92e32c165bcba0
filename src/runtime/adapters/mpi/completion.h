/* Starting, testing, completing and freeing requests of any kind. */
#pragma once

#include "runtime/adapters/mpi/requests.h"

enum { FEW_REQUESTS = 16 };

/* What a Wait or Test call must remember, since the library overwrites the handles. */
struct completion {
    int count; /* 0 when no request can be ours */
    const MPI_Request *requests;
    MPI_Request *handles;
    MPI_Status *statuses;
    uint64_t added;
    void *allocated;
    MPI_Request few_handles[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
};

/* Returns the statuses to pass to the library. */
MPI_Status *completion_begin(struct completion *completion, int count, const MPI_Request *requests,
                             MPI_Status *statuses, int status_count);

/* The finished requests are the first ones, or those at `indices`. */
void completion_end(const struct call *call, struct completion *completion, int result, int finished,
                    const int *indices);

/* Where MPI_Wait is not recorded, a request would never be seen to end. */
ALWAYS_INLINE bool follows_requests(void)
{
    return process.settings.mpi_groups & MPI_CALLS_P2P;
}

/* One with MPI_PROC_NULL has no events, but may share its handle with those that do. `handle` may be NULL. */
void note_empty_request(const MPI_Request *handle);

/* Records the start of an operation, at the beginning of the call, and tracks it if its end matters. */
void start_request(const struct call *call, const MPI_Request *handle, struct request *request);
void record_starts(const struct call *call, int count, const MPI_Request *handles);

void record_request_end(const struct call *call, const struct request *request, const MPI_Status *status);

/* For MPI_Request_free. True if the adapter has taken over an unfinished receive, so that its message gets recorded. */
bool keep_or_forget_request(const struct call *call, MPI_Request *handle);

/* Records those of them that have finished since. Must precede every other receive, which could seem to overtake. */
extern atomic_bool has_kept_receives;
void poll_kept_receives(const struct call *call);

/* Frees them all, as the program asked, before the library would wait for that. `call` need not be recorded. */
void release_kept_receives(const struct call *call);
