#include "runtime/adapters/mpi/blocking.h"

#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/completion.h"

void put_awaited(struct byte_writer *piece, const struct recorder *recorder, awaited_message_writer *put)
{
    const struct blocking_call *call = &recorder->blocking;
    const struct completion *completion = call->requests;
    if (call->node != recorder->top->node || recorder->top->slot == lasting_slot ||
        *recorder->top->slot != recorder->top->return_address)
        return;
    if (!completion) {
        if (call->peer != MPI_PROC_NULL)
            put(piece, (struct awaited_message){world_rank_of(call->comm, call->peer), call->tag});
        return;
    }
    struct request request;
    for (int i = 0; i < completion->count; i++)
        if (change_request(completion->handles[i], &completion->requests[i], completion->added, REQUEST_IS_TESTED,
                           &request) &&
            request.is_active && request.kind <= REQUEST_RECEIVE && request.comm)
            put(piece, (struct awaited_message){world_rank_of(request.comm, (int)request.peer), (int)request.tag});
}
