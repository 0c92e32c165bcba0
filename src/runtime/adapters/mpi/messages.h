/* Point-to-point communication. MPI_PROC_NULL peers give no message and no bytes. */
#pragma once

#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/completion.h"
#include "runtime/adapters/mpi/sizes.h"

struct message {
    uint64_t bytes;
    int peer, tag;
    MPI_Comm comm;
};

#define MESSAGE(count, type, peer, tag, comm) \
    (&(struct message){(peer) == MPI_PROC_NULL ? 0 : bytes_of(count, type), peer, tag, comm})

void trace_send(const struct call *call, const struct message *message);
void trace_receive(const struct call *call, uint32_t comm_id, const MPI_Status *status);

ALWAYS_INLINE void record_send(const struct call *call, const struct message *message)
{
    add_volume(call->recorder, MEASURED_BYTES_SENT, message->bytes);
    if (wants_records(call->recorder))
        trace_send(call, message);
}

ALWAYS_INLINE void record_matched_receive(const struct call *call, uint32_t comm_id, const MPI_Status *status)
{
    if (unlikely(has_kept_receives))
        poll_kept_receives(call);
    if (status->MPI_SOURCE == MPI_PROC_NULL)
        return;
    add_volume(call->recorder, MEASURED_BYTES_RECEIVED, status_bytes(status));
    if (comm_id != NO_ID)
        trace_receive(call, comm_id, status);
}

ALWAYS_INLINE void record_receive(const struct call *call, MPI_Comm comm, const MPI_Status *status)
{
    record_matched_receive(call, traced_comm_id(comm), status);
}

void record_isend(const struct call *call, const struct message *message, const MPI_Request *handle);
void record_irecv(const struct call *call, const struct message *message, const MPI_Request *handle);
void record_matched_irecv(const struct call *call, uint32_t comm_id, const MPI_Request *handle);
void record_isendrecv(const struct call *call, const struct message *out, const struct message *in,
                      const MPI_Request *handle);

void note_persistent_send(const struct call *call, const struct message *message, const MPI_Request *handle);
void note_persistent_receive(const struct call *call, const struct message *message, bool is_partitioned,
                             const MPI_Request *handle);

/* A matched probe's message does not tell its communicator, so that is kept here until the receive. */
void note_matched_message(MPI_Comm handle, MPI_Message message);
uint32_t take_matched_message(const MPI_Message *message);
