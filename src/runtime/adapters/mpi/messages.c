#include "runtime/adapters/mpi/messages.h"

static struct spin_lock matched_lock;
static struct id_map matched_comm_ids;

void trace_send(const struct call *call, const struct message *message)
{
    /* This may come before the library has checked the arguments. */
    const struct comm *comm = find_comm(message->comm);
    if (comm && comm->id != NO_ID && message->peer >= 0 && message->peer < comm->peers && message->tag >= 0)
        TRACE(call->recorder, call->begin_time, MPI_SEND, (uint32_t)message->peer, comm->id, (uint32_t)message->tag,
              message->bytes);
}

void trace_receive(const struct call *call, uint32_t comm_id, const MPI_Status *status)
{
    TRACE(call->recorder, call->time, MPI_RECV, (uint32_t)status->MPI_SOURCE, comm_id, (uint32_t)status->MPI_TAG,
          status_bytes(status));
}

static struct request request_for(enum request_kind kind, const struct message *message)
{
    return (struct request){.sent = kind == REQUEST_SEND ? message->bytes : 0,
                            .received = kind == REQUEST_SEND ? 0 : message->bytes,
                            .object = traced_comm_id(message->comm),
                            .comm = HANDLE_KEY(message->comm),
                            .peer = (uint32_t)message->peer,
                            .tag = (uint32_t)message->tag,
                            .kind = kind};
}

void record_isend(const struct call *call, const struct message *message, const MPI_Request *handle)
{
    if (!process.wants_records) {
        add_volume(call->recorder, MEASURED_BYTES_SENT, message->bytes);
    } else if (message->peer == MPI_PROC_NULL) {
        note_empty_request(handle);
    } else {
        struct request request = request_for(REQUEST_SEND, message);
        start_request(call, handle, &request);
    }
}

void record_matched_irecv(const struct call *call, uint32_t comm_id, const MPI_Request *handle)
{
    start_request(call, handle, &(struct request){.object = comm_id, .kind = REQUEST_RECEIVE});
}

void record_irecv(const struct call *call, const struct message *message, const MPI_Request *handle)
{
    struct request request = request_for(REQUEST_RECEIVE, message);
    if (message->peer != MPI_PROC_NULL)
        start_request(call, handle, &request);
    else
        note_empty_request(handle);
}

void record_isendrecv(const struct call *call, const struct message *out, const struct message *in,
                      const MPI_Request *handle)
{
    if (in->peer == MPI_PROC_NULL) {
        record_isend(call, out, handle);
        return;
    }
    struct request send = request_for(REQUEST_SEND, out), receive = request_for(REQUEST_RECEIVE, in);
    if (out->peer != MPI_PROC_NULL)
        start_request(call, NULL, &send);
    receive.send_id = send.id;
#ifndef OPEN_MPI
    /* MPICH leaves the status of an earlier request in this one. */
    receive.distrusts_status = true;
#endif
    start_request(call, handle, &receive);
}

static void note_persistent(const struct call *call, struct request request, const MPI_Request *handle)
{
    request.is_persistent = true;
    if ((int)request.peer != MPI_PROC_NULL)
        start_request(call, handle, &request);
}

void note_persistent_send(const struct call *call, const struct message *message, const MPI_Request *handle)
{
    note_persistent(call, request_for(REQUEST_SEND, message), handle);
}

void note_persistent_receive(const struct call *call, const struct message *message, bool is_partitioned,
                             const MPI_Request *handle)
{
    struct request request = request_for(REQUEST_RECEIVE, message);
    request.distrusts_status = is_partitioned;
    note_persistent(call, request, handle);
}

void note_matched_message(MPI_Comm handle, MPI_Message message)
{
    const struct comm *comm = find_comm(handle);
    if (!comm || comm->id == NO_ID || message == MPI_MESSAGE_NO_PROC)
        return;
    lock_table(&matched_lock);
    id_map_put(&matched_comm_ids, HANDLE_KEY(message), comm->id);
    unlock_table(&matched_lock);
}

uint32_t take_matched_message(const MPI_Message *message)
{
    lock_table(&matched_lock);
    uint32_t comm_id = message ? id_map_remove(&matched_comm_ids, HANDLE_KEY(*message)) : NO_ID;
    unlock_table(&matched_lock);
    return comm_id;
}
