/* The program's communicators.
 *
 * Their members agree on who they are without exchanging a message: by groups, parent, and the number of collective
 * creations on that parent so far. The `call` of the functions below need not be recorded. */
#pragma once

#include "runtime/adapters/mpi/handles.h"

#define WORLD_ORDER (NO_ID - 1)

struct comm {
    struct handle_entry entry;
    uint32_t id; /* in the trace; NO_ID without one, or if it reaches into another job */
    int rank, size;
    int peers; /* the size of the group that ranks in calls refer to */
    bool is_inter;
    uint32_t peer_group; /* WORLD_ORDER, or NO_ID if it is not known */
    uint32_t creations;
};

extern struct handle_table comms;

/* `world` has all processes of the job, in order of rank. */
void communicators_start(MPI_Comm world);
void communicators_stop(void);
void define_predefined_communicators(void);

struct comm *meet_comm(MPI_Comm handle);

/* NULL if it has not been met. Any handle is safe here. */
ALWAYS_INLINE struct comm *known_comm(MPI_Comm handle)
{
    return find_handle(&comms, HANDLE_KEY(handle));
}

/* NULL for an invalid handle. */
ALWAYS_INLINE struct comm *find_comm(MPI_Comm handle)
{
    struct comm *comm = known_comm(handle);
    return likely(comm) ? comm : meet_comm(handle);
}

/* NO_ID without a trace. */
ALWAYS_INLINE uint32_t traced_comm_id(MPI_Comm handle)
{
    const struct comm *comm = process.wants_records ? find_comm(handle) : NULL;
    return comm ? comm->id : NO_ID;
}

/* Async-signal-safe while the recorders are held. NO_ID if it is not known, or a wildcard. */
uint32_t world_rank_of(uintptr_t comm_key, int peer);

/* Does not look at the copy, which MPI_Comm_idup has not finished yet. */
void comm_duplicated(const struct call *call, MPI_Comm parent, MPI_Comm copy);

/* Made by all members of the parent; `handle` may be MPI_COMM_NULL. */
void comm_derived(const struct call *call, MPI_Comm parent, MPI_Comm handle);

/* Made by its own members only; `parent` may be MPI_COMM_NULL. */
void comm_assembled(const struct call *call, MPI_Comm parent, uint32_t tag, MPI_Comm handle);
uint32_t hash_of_tag(const char *tag);

void comm_freed(const struct call *call, struct comm *comm);
void comm_renamed(MPI_Comm handle, const char *name);

/* Defines the Cartesian topology of a new communicator. */
void note_grid(MPI_Comm handle);

/* The id of one of the program's groups, which is remembered until the program frees it. */
uint32_t find_group(MPI_Group handle);
void forget_group(MPI_Group handle);

/* Defines a window or open file that the communicator's members have just made. NO_ID if it is not traced. */
uint32_t define_shared_object(MPI_Comm handle, enum object_kind kind, const char *name);
