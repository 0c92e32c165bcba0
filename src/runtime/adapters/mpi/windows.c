#include "runtime/adapters/mpi/windows.h"

#include "base/containers.h"
#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/completion.h"

enum { SYNCS_ALL = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY };

/* The unfinished operations on one target. Those without a request share an id, since they finish together. */
struct target {
    uint32_t rank;
    uint64_t open_id;      /* 0 if none is unfinished at the origin */
    uint64_t *unconfirmed; /* growable array: ids that are not yet known to be complete at the target */
};

struct window {
    struct handle_entry entry;
    uint32_t id, rank;
    uint32_t epoch_groups[2]; /* by enum epoch */
    bool has_allocated;
    struct spin_lock lock;
    struct target *targets; /* growable array, in no order; those past `active_targets` are kept for their memory */
    uint32_t active_targets;
    struct id_map target_indices;
};

static struct handle_table windows;

struct window *find_window(MPI_Win handle)
{
    return process.wants_records ? find_handle(&windows, HANDLE_KEY(handle)) : NULL;
}

static void trace_window_collective_end(const struct call *call, const struct window *window,
                                        enum collective_operation operation, OTF2_RmaSyncLevel level)
{
    TRACE(call->recorder, call->time, RMA_COLLECTIVE_END, operation, level, window->id, ROOT_NONE, 0, 0);
}

void window_created(const struct call *call, MPI_Comm comm, MPI_Win handle, enum collective_operation operation)
{
    struct window window = {.id = define_shared_object(comm, OBJECT_WINDOW, "MPI window"),
                            .epoch_groups = {NO_ID, NO_ID},
                            .has_allocated = operation == COLLECTIVE_CREATE_HANDLE_AND_ALLOCATE};
    if (window.id == NO_ID)
        return;
    window.rank = (uint32_t)find_comm(comm)->rank;
    add_handle(&windows, HANDLE_KEY(handle), &window, sizeof window);
    TRACE(call->recorder, call->begin_time, RMA_COLLECTIVE_BEGIN, OTF2_RMA_SYNC_LEVEL_PROCESS);
    TRACE(call->recorder, call->time, RMA_WIN_CREATE, window.id);
    trace_window_collective_end(call, &window, operation, OTF2_RMA_SYNC_LEVEL_PROCESS);
}

static struct target *find_target(struct window *window, uint32_t rank)
{
    uint32_t index = id_map_get(&window->target_indices, rank);
    if (index == NO_ID) {
        index = window->active_targets++;
        id_map_put(&window->target_indices, rank, index);
        if (index == arrlenu(window->targets))
            arrput(window->targets, ((struct target){0}));
        window->targets[index].rank = rank;
    }
    return &window->targets[index];
}

static void complete_target(const struct call *call, struct window *window, uint32_t index, bool completes_at_target)
{
    struct target *target = &window->targets[index];
    if (target->open_id)
        TRACE(call->recorder, call->time, RMA_OP_COMPLETE_NON_BLOCKING, window->id, target->open_id);
    target->open_id = 0;
    if (!completes_at_target)
        return;
    for_each (id, target->unconfirmed)
        TRACE(call->recorder, call->time, RMA_OP_COMPLETE_REMOTE, window->id, *id);
    arrsetlen(target->unconfirmed, 0);
    id_map_remove(&window->target_indices, target->rank);
    struct target *last = &window->targets[--window->active_targets], finished = *target;
    if (last != target) {
        id_map_put(&window->target_indices, last->rank, index);
        *target = *last;
        *last = finished;
    }
}

static void complete_operations(const struct call *call, struct window *window, int rank, bool completes_at_target)
{
    lock_table(&window->lock);
    uint32_t index = id_map_get(&window->target_indices, (uint32_t)rank);
    if (index != NO_ID)
        complete_target(call, window, index, completes_at_target);
    for (uint32_t i = rank == ALL_TARGETS ? window->active_targets : 0; i-- > 0;)
        complete_target(call, window, i, completes_at_target);
    unlock_table(&window->lock);
}

void window_freed(const struct call *call, struct window *window)
{
    if (!window)
        return;
    TRACE(call->recorder, call->begin_time, RMA_COLLECTIVE_BEGIN, OTF2_RMA_SYNC_LEVEL_PROCESS);
    complete_operations(call, window, ALL_TARGETS, true);
    TRACE(call->recorder, call->time, RMA_WIN_DESTROY, window->id);
    trace_window_collective_end(
        call, window, window->has_allocated ? COLLECTIVE_DESTROY_HANDLE_AND_DEALLOCATE : COLLECTIVE_DESTROY_HANDLE,
        OTF2_RMA_SYNC_LEVEL_PROCESS);
    for_each (target, window->targets)
        arrfree(target->unconfirmed);
    arrfree(window->targets);
    id_map_free(&window->target_indices);
    remove_handle(&windows, &window->entry);
}

static uint64_t operation_id(struct window *window, uint32_t rank, bool has_request)
{
    lock_table(&window->lock);
    struct target *target = find_target(window, rank);
    uint64_t id = has_request ? 0 : target->open_id;
    if (!id) {
        id = next_request_id();
        arrput(target->unconfirmed, id);
    }
    if (!has_request)
        target->open_id = id;
    unlock_table(&window->lock);
    return id;
}

void record_access(const struct call *call, MPI_Win handle, int target, struct access access,
                   const MPI_Request *request)
{
    if (target == MPI_PROC_NULL) {
        note_empty_request(request);
        return;
    }
    struct recorder *recorder = call->recorder;
    add_volume(recorder, MEASURED_BYTES_PUT, access.sent);
    add_volume(recorder, MEASURED_BYTES_GET, access.received);
    struct window *window = find_window(handle);
    if (!window)
        return;
    uint32_t rank = (uint32_t)target;
    uint64_t id = operation_id(window, rank, request);
    if (access.record == RECORD_RMA_PUT)
        TRACE(recorder, call->begin_time, RMA_PUT, window->id, rank, access.sent, id);
    else if (access.record == RECORD_RMA_GET)
        TRACE(recorder, call->begin_time, RMA_GET, window->id, rank, access.received, id);
    else
        TRACE(recorder, call->begin_time, RMA_ATOMIC, window->id, rank, access.atomic_type, access.sent,
              access.received, id);
    if (request)
        start_request(call, request, &(struct request){id, .object = window->id, .kind = REQUEST_ACCESS});
}

void record_fence(const struct call *call, MPI_Win handle)
{
    struct window *window = find_window(handle);
    if (!window)
        return;
    TRACE(call->recorder, call->begin_time, RMA_COLLECTIVE_BEGIN, SYNCS_ALL);
    complete_operations(call, window, ALL_TARGETS, true);
    trace_window_collective_end(call, window, COLLECTIVE_BARRIER, SYNCS_ALL);
}

void record_epoch_begin(const struct call *call, MPI_Win handle, enum epoch epoch, MPI_Group group)
{
    struct window *window = find_window(handle);
    if (!window)
        return;
    window->epoch_groups[epoch] = find_group(group);
    TRACE(call->recorder, call->time, RMA_GROUP_SYNC, OTF2_RMA_SYNC_LEVEL_PROCESS, window->id,
          window->epoch_groups[epoch]);
}

void record_epoch_end(const struct call *call, MPI_Win handle, enum epoch epoch)
{
    struct window *window = find_window(handle);
    if (!window)
        return;
    if (epoch == EPOCH_ACCESS)
        complete_operations(call, window, ALL_TARGETS, true);
    TRACE(call->recorder, call->time, RMA_GROUP_SYNC, SYNCS_ALL, window->id, window->epoch_groups[epoch]);
}

static uint32_t traced_rank(int target)
{
    return target == ALL_TARGETS ? NO_ID : (uint32_t)target;
}

void record_lock(const struct call *call, MPI_Win handle, int target, bool is_shared)
{
    const struct window *window = target == MPI_PROC_NULL ? NULL : find_window(handle);
    if (window)
        TRACE(call->recorder, call->begin_time, RMA_REQUEST_LOCK, window->id, traced_rank(target), 0,
              is_shared ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
}

void record_unlock(const struct call *call, MPI_Win handle, int target)
{
    struct window *window = target == MPI_PROC_NULL ? NULL : find_window(handle);
    if (!window)
        return;
    complete_operations(call, window, target, true);
    TRACE(call->recorder, call->time, RMA_RELEASE_LOCK, window->id, traced_rank(target), 0);
}

void record_flush(const struct call *call, MPI_Win handle, int target, bool completes_at_target)
{
    struct window *window = find_window(handle);
    if (window)
        complete_operations(call, window, target, completes_at_target);
}

void record_memory_sync(const struct call *call, MPI_Win handle)
{
    const struct window *window = find_window(handle);
    if (window)
        TRACE(call->recorder, call->time, RMA_SYNC, window->id, window->rank, OTF2_RMA_SYNC_TYPE_MEMORY);
}
