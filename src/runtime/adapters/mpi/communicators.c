#include "runtime/adapters/mpi/communicators.h"

#include "base/containers.h"
#include "runtime/adapters/mpi/world_ranks.h"
#include "runtime/core/shelter.h"

/* Keeps the serials of assembled communicators, and those of unknown origin, apart from counts of creations. */
#define ASSEMBLED_SERIAL ((uint64_t)1 << 63)
#define UNKNOWN_ORIGIN_SERIAL UINT64_MAX

/* Translating ranks takes some libraries quadratic time. */
enum { MOST_NAMED_PEERS = 1024 };

struct handle_table comms;
static struct spin_lock group_lock;
static struct id_map group_ids;
static MPI_Group world_group = MPI_GROUP_NULL;

void communicators_start(MPI_Comm world)
{
    PMPI_Comm_group(world, &world_group);
}

void communicators_stop(void)
{
    PMPI_Group_free(&world_group);
}

/* NO_ID if it reaches into another job. */
static uint32_t define_group(MPI_Group group)
{
    int size = 0;
    PMPI_Group_size(group, &size);
    int *world_ranks = find_world_ranks(group, size, world_group);
    struct group defined = {PARADIGM_MPI};
    for (int rank = 0; rank < size && world_ranks[rank] != MPI_UNDEFINED; rank++)
        arrput(defined.members, (uint64_t)world_ranks[rank]);
    lock_process();
    uint32_t id = arrlen(defined.members) == size ? intern_group(&process.definitions, defined) : NO_ID;
    unlock_process();
    arrfree(defined.members);
    free(world_ranks);
    return id;
}

uint32_t find_group(MPI_Group handle)
{
    lock_table(&group_lock);
    uint32_t id = id_map_get(&group_ids, HANDLE_KEY(handle));
    unlock_table(&group_lock);
    if (id == NO_ID && (id = define_group(handle)) != NO_ID) {
        lock_table(&group_lock);
        id_map_put(&group_ids, HANDLE_KEY(handle), id);
        unlock_table(&group_lock);
    }
    return id;
}

void forget_group(MPI_Group handle)
{
    lock_table(&group_lock);
    id_map_remove(&group_ids, HANDLE_KEY(handle));
    unlock_table(&group_lock);
}

static uint32_t define_group_of(MPI_Comm handle, int (*get_group)(MPI_Comm, MPI_Group *))
{
    MPI_Group group;
    if (world_group == MPI_GROUP_NULL || get_group(handle, &group) != MPI_SUCCESS)
        return NO_ID;
    uint32_t id = define_group(group);
    PMPI_Group_free(&group);
    return id;
}

/* Both sides of an intercommunicator must name its groups in the same order. */
static bool find_groups(MPI_Comm handle, bool is_inter, struct communicator *definition)
{
    uint32_t local = define_group_of(handle, PMPI_Comm_group);
    uint32_t remote = is_inter ? define_group_of(handle, PMPI_Comm_remote_group) : NO_ID;
    if (local == NO_ID || (is_inter && remote == NO_ID))
        return false;
    lock_process();
    const struct group *groups = process.definitions.groups;
    bool swap = is_inter && groups[remote].members[0] < groups[local].members[0];
    unlock_process();
    definition->group = swap ? remote : local;
    definition->remote_group = swap ? local : remote;
    return true;
}

static uint32_t define_communicator(struct communicator definition)
{
    lock_process();
    uint32_t id = intern_communicator(&process.definitions, definition);
    unlock_process();
    return id;
}

static bool describe(MPI_Comm handle, struct comm *comm)
{
    int is_inter = false;
    if (handle == MPI_COMM_NULL || !handle || PMPI_Comm_test_inter(handle, &is_inter) != MPI_SUCCESS)
        return false;
    *comm = (struct comm){.id = NO_ID, .is_inter = is_inter, .peer_group = NO_ID};
    PMPI_Comm_rank(handle, &comm->rank);
    PMPI_Comm_size(handle, &comm->size);
    comm->peers = comm->size;
    if (is_inter)
        PMPI_Comm_remote_size(handle, &comm->peers);
    return true;
}

static struct comm *add_comm(const struct call *call, MPI_Comm handle, struct comm comm)
{
    if (call && call->recorder && comm.id != NO_ID)
        TRACE(call->recorder, call->time, COMM_CREATE, comm.id);
    return add_handle(&comms, HANDLE_KEY(handle), &comm, sizeof comm);
}

/* Counts equal creations, which their members make in the same order. */
static uint64_t next_assembled_serial(struct communicator definition)
{
    static struct id_map counts;
    uint64_t fields[] = {definition.group, definition.remote_group, definition.parent, definition.serial};
    uint64_t key = stbds_hash_bytes(fields, sizeof fields, 0);
    lock_process();
    uint32_t count = id_map_get(&counts, key) + 1;
    id_map_put(&counts, key, count);
    unlock_process();
    return definition.serial | count;
}

static struct comm *new_comm(const struct call *call, MPI_Comm handle, struct communicator definition)
{
    struct comm comm;
    if (!describe(handle, &comm))
        return NULL;
    if (handle == MPI_COMM_WORLD)
        comm.peer_group = WORLD_ORDER;
    else if (comm.peers <= MOST_NAMED_PEERS)
        comm.peer_group = define_group_of(handle, comm.is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group);
    if (process.wants_records && find_groups(handle, comm.is_inter, &definition)) {
        if (definition.serial & ASSEMBLED_SERIAL && definition.serial != UNKNOWN_ORIGIN_SERIAL)
            definition.serial = next_assembled_serial(definition);
        comm.id = define_communicator(definition);
    }
    return add_comm(call, handle, comm);
}

struct comm *meet_comm(MPI_Comm handle)
{
    return new_comm(NULL, handle, (struct communicator){.parent = NO_ID, .serial = UNKNOWN_ORIGIN_SERIAL});
}

void define_predefined_communicators(void)
{
    new_comm(NULL, MPI_COMM_WORLD, (struct communicator){"MPI_COMM_WORLD", .parent = NO_ID});
    struct comm self = {.id = NO_ID, .size = 1, .peers = 1, .peer_group = NO_ID};
    if (process.wants_records) {
        lock_process();
        uint32_t group = intern_group(&process.definitions, (struct group){PARADIGM_MPI, .is_self = true});
        unlock_process();
        self.id = define_communicator((struct communicator){"MPI_COMM_SELF", group, NO_ID, NO_ID});
    }
    add_comm(NULL, MPI_COMM_SELF, self);
}

uint32_t world_rank_of(uintptr_t comm_key, int peer)
{
    uint32_t index = id_map_get(&comms.indices, comm_key);
    const struct comm *comm = index == NO_ID ? NULL : (const struct comm *)comms.entries[index];
    if (!comm || peer < 0 || peer >= comm->peers || comm->peer_group == NO_ID)
        return NO_ID;
    return comm->peer_group == WORLD_ORDER ? (uint32_t)peer
                                           : (uint32_t)process.definitions.groups[comm->peer_group].members[peer];
}

void comm_duplicated(const struct call *call, MPI_Comm parent_handle, MPI_Comm copy)
{
    struct comm *parent = find_comm(parent_handle);
    if (!parent)
        return;
    struct comm comm = {.id = NO_ID, parent->rank, parent->size, parent->peers, parent->is_inter, parent->peer_group};
    struct communicator definition = {.parent = parent->id, .serial = ++parent->creations};
    if (parent->id != NO_ID) {
        lock_process();
        definition.group = process.definitions.communicators[parent->id].group;
        definition.remote_group = process.definitions.communicators[parent->id].remote_group;
        unlock_process();
        comm.id = define_communicator(definition);
    }
    add_comm(call, copy, comm);
}

void comm_derived(const struct call *call, MPI_Comm parent_handle, MPI_Comm handle)
{
    struct comm *parent = find_comm(parent_handle);
    if (parent && parent->id == NO_ID)
        comm_assembled(call, MPI_COMM_NULL, 0, handle);
    else if (parent)
        new_comm(call, handle, (struct communicator){.parent = parent->id, .serial = ++parent->creations});
}

void comm_assembled(const struct call *call, MPI_Comm parent_handle, uint32_t tag, MPI_Comm handle)
{
    const struct comm *parent = find_comm(parent_handle);
    uint64_t serial = ASSEMBLED_SERIAL | pair_key(tag, 0);
    new_comm(call, handle, (struct communicator){.parent = parent ? parent->id : NO_ID, .serial = serial});
}

uint32_t hash_of_tag(const char *tag)
{
    return (uint32_t)stbds_hash_string((char *)tag, 0);
}

void comm_freed(const struct call *call, struct comm *comm)
{
    if (!comm)
        return;
    if (call->recorder && comm->id != NO_ID)
        TRACE(call->recorder, call->time, COMM_DESTROY, comm->id);
    remove_handle(&comms, &comm->entry);
}

void comm_renamed(MPI_Comm handle, const char *name)
{
    /* Analysers know the predefined ones by their names. */
    const struct comm *comm = handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF ? NULL : find_comm(handle);
    if (!comm || comm->id == NO_ID)
        return;
    lock_process();
    process.definitions.communicators[comm->id].name = string_pool_add(&process.definitions.strings, name);
    unlock_process();
}

void note_grid(MPI_Comm handle)
{
    const struct comm *comm = process.settings.mpi_topologies ? find_comm(handle) : NULL;
    int count = 0, sizes[MAX_GRID_DIMENSIONS], periods[MAX_GRID_DIMENSIONS], coordinates[MAX_GRID_DIMENSIONS];
    if (!comm || PMPI_Cartdim_get(handle, &count) != MPI_SUCCESS || count < 1 || count > MAX_GRID_DIMENSIONS)
        return;
    PMPI_Cart_get(handle, count, sizes, periods, coordinates);
    struct shared_object grid = {"MPI Cartesian topology", comm->id};
    for (int i = 0; i < count; i++)
        arrput(grid.shape, 2 * (uint64_t)sizes[i] + (periods[i] != 0));
    grid.serial = stbds_hash_bytes(grid.shape, (size_t)count * sizeof *grid.shape, 0);

    /* A profile has no communicators, but needs to know the ranks. */
    struct communicator members = {.parent = NO_ID};
    if (!process.wants_records && find_groups(handle, false, &members))
        grid.communicator = define_communicator(members);
    if (grid.communicator != NO_ID) {
        lock_process();
        intern_object(&process.definitions, OBJECT_GRID, grid);
        unlock_process();
    }
    arrfree(grid.shape);
}

uint32_t define_shared_object(MPI_Comm handle, enum object_kind kind, const char *name)
{
    struct comm *comm = find_comm(handle);
    if (!comm || comm->id == NO_ID)
        return NO_ID;
    /* One definition of MPI_COMM_SELF serves all ranks, but what they make on it is their own. */
    uint64_t serial = pair_key(comm->size == 1 ? process.transport.rank : 0, ++comm->creations);
    lock_process();
    uint32_t id = intern_object(&process.definitions, kind, (struct shared_object){name, comm->id, serial});
    unlock_process();
    return id;
}
