/* The requests whose completion has something to record. */
#pragma once

#include "format/otf2/records.h"
#include "runtime/adapters/mpi/call.h"

enum request_kind { REQUEST_SEND, REQUEST_RECEIVE, REQUEST_COLLECTIVE, REQUEST_ACCESS, REQUEST_READ, REQUEST_WRITE };

struct request {
    uint64_t id;      /* in the trace */
    uint64_t send_id; /* of a send that completes together with this receive, or 0 */
    uint64_t sent, received;
    uintptr_t comm;  /* the key of a message's communicator, or 0 */
    uint32_t object; /* the communicator, window or open file in the trace, or NO_ID */
    uint32_t peer;   /* or root */
    uint32_t tag;    /* or collective operation */
    uint8_t kind;    /* enum request_kind */
    bool is_persistent, is_active;
    bool distrusts_status; /* the fields above tell what was received; with wildcards, nothing does */
};

/* Never 0. */
uint64_t next_request_id(void);

/* Grows with each request that is added. */
uint64_t requests_added(void);
bool has_requests(void);

void add_request(const MPI_Request *handle, const struct request *request);

/* What happens to the request that is found. A persistent one stays until it is freed. */
enum request_change { REQUEST_STARTS, REQUEST_IS_TESTED, REQUEST_COMPLETES, REQUEST_IS_FREED };

/* Copies the request as it was before the change; false if there is none. The handle lay at `address` when `added`
 * requests had been added: libraries give one handle to all requests that are complete at once, and another thread may
 * get a handle as soon as it is free. */
bool change_request(MPI_Request handle, const MPI_Request *address, uint64_t added, enum request_change change,
                    struct request *request);
