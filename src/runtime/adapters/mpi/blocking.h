/* Notes what a blocking call is waiting for, so that a checkpoint can tell. */
#pragma once

#include "runtime/adapters/mpi/call.h"
#include "runtime/core/output/snapshot.h"

struct completion;

ALWAYS_INLINE void note_awaited_message(const struct call *call, MPI_Comm comm, int peer, int tag)
{
    call->recorder->blocking = (struct blocking_call){call->recorder->top->node, NULL, HANDLE_KEY(comm), peer, tag};
}

ALWAYS_INLINE void note_awaited_requests(const struct call *call, const struct completion *completion)
{
    call->recorder->blocking.node = call->recorder->top->node;
    call->recorder->blocking.requests = completion;
}

/* For the core's put_awaited_messages. Calls no MPI function. */
void put_awaited(struct byte_writer *piece, const struct recorder *recorder, awaited_message_writer *put);
