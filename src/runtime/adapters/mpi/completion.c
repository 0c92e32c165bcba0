#include "runtime/adapters/mpi/completion.h"

#include <otf2/otf2.h>

#include "base/containers.h"
#include "runtime/adapters/mpi/sizes.h"

/* Testing all of them at each receive would take quadratic time; they mostly finish in order. */
enum { MOST_FRUITLESS_POLLS = 16 };

static struct spin_lock kept_lock;
static struct kept_receive {
    MPI_Request handle;
    struct request request;
} * kept;
atomic_bool has_kept_receives;

static void record_start(const struct call *call, const struct request *request)
{
    struct recorder *recorder = call->recorder;
    if (request->kind == REQUEST_SEND || request->kind == REQUEST_COLLECTIVE)
        add_volume(recorder, MEASURED_BYTES_SENT, request->sent);
    if (request->kind == REQUEST_COLLECTIVE)
        add_volume(recorder, MEASURED_BYTES_RECEIVED, request->received);
    if (request->object == NO_ID)
        return;
    if (request->kind == REQUEST_SEND)
        TRACE(recorder, call->begin_time, MPI_ISEND, request->peer, request->object, request->tag, request->sent,
              request->id);
    else if (request->kind == REQUEST_RECEIVE)
        TRACE(recorder, call->begin_time, MPI_IRECV_REQUEST, request->id);
    else if (request->kind == REQUEST_COLLECTIVE)
        TRACE(recorder, call->begin_time, NON_BLOCKING_COLLECTIVE_REQUEST, request->id);
}

void start_request(const struct call *call, const MPI_Request *handle, struct request *request)
{
    bool is_followed = follows_requests();
    if (!is_followed)
        request->object = NO_ID;
    if (request->object != NO_ID && !request->id)
        request->id = next_request_id();
    request->is_active = !request->is_persistent;
    if (request->is_active)
        record_start(call, request);
    bool counts_at_end =
        request->kind == REQUEST_RECEIVE || request->kind == REQUEST_READ || request->kind == REQUEST_WRITE;
    if (handle && is_followed && (request->object != NO_ID || request->is_persistent || counts_at_end))
        add_request(handle, request);
}

void note_empty_request(const MPI_Request *handle)
{
    if (handle && process.wants_records && follows_requests())
        add_request(handle, &(struct request){.object = NO_ID, .kind = REQUEST_SEND});
}

void record_starts(const struct call *call, int count, const MPI_Request *handles)
{
    struct request request;
    for (int i = 0; i < count; i++)
        if (change_request(handles[i], &handles[i], UINT64_MAX, REQUEST_STARTS, &request))
            record_start(call, &request);
}

static void record_arrival(const struct call *call, const struct request *request, const MPI_Status *status)
{
    uint32_t peer = (uint32_t)status->MPI_SOURCE, tag = (uint32_t)status->MPI_TAG;
    uint64_t bytes = status_bytes(status);
    if (unlikely(request->distrusts_status)) {
        if ((int)request->peer == MPI_ANY_SOURCE || (int)request->tag == MPI_ANY_TAG)
            return;
        peer = request->peer;
        tag = request->tag;
        bytes = request->received;
    }
    add_volume(call->recorder, MEASURED_BYTES_RECEIVED, bytes);
    if (request->object != NO_ID)
        TRACE(call->recorder, call->time, MPI_IRECV, peer, request->object, tag, bytes, request->id);
}

void record_request_end(const struct call *call, const struct request *request, const MPI_Status *status)
{
    struct recorder *recorder = call->recorder;
    bool is_traced = request->object != NO_ID;
    if (request->send_id)
        TRACE(recorder, call->time, MPI_ISEND_COMPLETE, request->send_id);
    if (request->kind <= REQUEST_RECEIVE && !request->distrusts_status && unlikely(status_is_cancelled(status))) {
        if (is_traced)
            TRACE(recorder, call->time, MPI_REQUEST_CANCELLED, request->id);
    } else if (request->kind == REQUEST_RECEIVE) {
        record_arrival(call, request, status);
    } else if (request->kind == REQUEST_READ || request->kind == REQUEST_WRITE) {
        add_volume(recorder, request->kind == REQUEST_READ ? MEASURED_BYTES_READ : MEASURED_BYTES_WRITTEN,
                   status_bytes(status));
        if (is_traced)
            TRACE(recorder, call->time, IO_OPERATION_COMPLETE, request->object, status_bytes(status), request->id,
                  request->kind == REQUEST_READ ? OTF2_IO_OPERATION_MODE_READ : OTF2_IO_OPERATION_MODE_WRITE);
    } else if (is_traced && request->kind == REQUEST_SEND) {
        TRACE(recorder, call->time, MPI_ISEND_COMPLETE, request->id);
    } else if (is_traced && request->kind == REQUEST_COLLECTIVE) {
        TRACE(recorder, call->time, NON_BLOCKING_COLLECTIVE_COMPLETE, request->tag, request->object, request->peer,
              request->sent, request->received, request->id);
    } else if (is_traced) {
        TRACE(recorder, call->time, RMA_OP_COMPLETE_NON_BLOCKING, request->object, request->id);
    }
}

MPI_Status *completion_begin(struct completion *completion, int count, const MPI_Request *requests,
                             MPI_Status *statuses, int status_count)
{
    completion->count = count > 0 && requests && has_requests() ? count : 0;
    if (completion->count == 0)
        return statuses;
    bool needs_statuses = statuses == MPI_STATUSES_IGNORE;
    completion->requests = requests;
    completion->added = requests_added();
    completion->handles = completion->few_handles;
    completion->statuses = needs_statuses ? completion->few_statuses : statuses;
    completion->allocated = NULL;
    if (unlikely(count > FEW_REQUESTS)) {
        size_t status_size = needs_statuses ? (size_t)status_count * sizeof *statuses : 0;
        char *memory = completion->allocated = reallocate(NULL, status_size + (size_t)count * sizeof *requests);
        completion->handles = (MPI_Request *)(memory + status_size);
        completion->statuses = needs_statuses ? (MPI_Status *)memory : statuses;
    }
    for (int i = 0; i < count; i++)
        completion->handles[i] = requests[i];
    return completion->statuses;
}

static bool change(const struct completion *completion, int index, enum request_change what, struct request *request)
{
    MPI_Request handle = completion->handles[index];
    return handle != MPI_REQUEST_NULL &&
           change_request(handle, &completion->requests[index], completion->added, what, request) && request->is_active;
}

/* With `finished` as in completion_end. */
static void record_tests(const struct call *call, struct completion *completion, int finished, const int *indices)
{
    for (int i = 0; i < finished; i++)
        completion->handles[indices ? indices[i] : i] = MPI_REQUEST_NULL;
    struct request request;
    for (int i = 0; i < completion->count; i++)
        if (change(completion, i, REQUEST_IS_TESTED, &request) && request.object != NO_ID &&
            request.kind <= REQUEST_COLLECTIVE)
            TRACE(call->recorder, call->time, MPI_REQUEST_TEST, request.id);
}

/* A call that has failed may still have completed requests, some with an error of their own. */
static void record_failure(const struct call *call, const struct completion *completion, int result, int finished,
                           const int *indices)
{
    struct request request;
    bool is_in_status = error_class(result) == MPI_ERR_IN_STATUS;
    for (int i = 0; i < finished && (is_in_status || took_effect(result)); i++) {
        int index = indices ? indices[i] : i, own_result = is_in_status ? completion->statuses[i].MPI_ERROR : result;
        if (took_effect(own_result) && change(completion, index, REQUEST_COMPLETES, &request)) {
            record_request_end(call, &request, RELIABLE(&completion->statuses[i], own_result));
            completion->handles[index] = MPI_REQUEST_NULL;
        }
    }
    for (int i = 0; i < completion->count; i++)
        if (completion->requests[i] != completion->handles[i])
            change(completion, i, REQUEST_IS_FREED, &request);
}

void completion_end(const struct call *call, struct completion *completion, int result, int finished,
                    const int *indices)
{
    call->recorder->has_polled_in_vain &= finished == 0;
    if (completion->count == 0)
        return;
    if (unlikely(has_kept_receives))
        poll_kept_receives(call);
    struct request request;
    if (likely(result == MPI_SUCCESS)) {
        for (int i = 0; i < finished; i++)
            if (change(completion, indices ? indices[i] : i, REQUEST_COMPLETES, &request))
                record_request_end(call, &request, &completion->statuses[i]);
        if (unlikely(process.settings.mpi_groups & MPI_CALLS_XREQTEST) && wants_records(call->recorder))
            record_tests(call, completion, finished, indices);
    } else {
        record_failure(call, completion, result, finished, indices);
    }
    if (unlikely(completion->allocated))
        free(completion->allocated);
}

bool keep_or_forget_request(const struct call *call, MPI_Request *handle)
{
    struct request request;
    if (!handle || !change_request(*handle, handle, UINT64_MAX, REQUEST_IS_FREED, &request) || !request.is_active)
        return false;
    int is_finished = false;
    MPI_Status status = {0};
    PMPI_Request_get_status(*handle, &is_finished, &status);
    if (is_finished)
        record_request_end(call, &request, &status);
    if (is_finished || request.kind != REQUEST_RECEIVE)
        return false;
    poll_kept_receives(call);
    lock_table(&kept_lock);
    arrput(kept, ((struct kept_receive){*handle, request}));
    has_kept_receives = true;
    unlock_table(&kept_lock);
    *handle = MPI_REQUEST_NULL;
    return true;
}

/* The list is taken away while MPI is called, so that no lock is held then. */
static struct kept_receive *take_kept_receives(void)
{
    lock_table(&kept_lock);
    struct kept_receive *taken = kept;
    kept = NULL;
    has_kept_receives = false;
    unlock_table(&kept_lock);
    return taken;
}

static bool poll_kept_receive(const struct call *call, const struct kept_receive *receive)
{
    int is_finished = false;
    MPI_Status status = {0};
    PMPI_Request_get_status(receive->handle, &is_finished, &status);
    if (is_finished)
        record_request_end(call, &receive->request, &status);
    return is_finished;
}

void poll_kept_receives(const struct call *call)
{
    struct kept_receive *taken = take_kept_receives();
    size_t unfinished = 0, polled = 0;
    for (; polled < arrlenu(taken) && unfinished < MOST_FRUITLESS_POLLS; polled++) {
        if (poll_kept_receive(call, &taken[polled]))
            PMPI_Request_free(&taken[polled].handle);
        else
            taken[unfinished++] = taken[polled];
    }
    if (polled > unfinished)
        arrdeln(taken, unfinished, polled - unfinished);

    lock_table(&kept_lock);
    for_each (newer, kept)
        arrput(taken, *newer);
    arrfree(kept);
    kept = taken;
    has_kept_receives = arrlenu(kept) > 0;
    unlock_table(&kept_lock);
}

void release_kept_receives(const struct call *call)
{
    struct kept_receive *taken = take_kept_receives();
    for_each (receive, taken) {
        if (call->recorder)
            poll_kept_receive(call, receive);
        PMPI_Request_free(&receive->handle);
    }
    arrfree(taken);
}
