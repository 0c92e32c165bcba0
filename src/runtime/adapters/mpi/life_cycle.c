#include "runtime/adapters/mpi/life_cycle.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/adapters/mpi/attributes.h"
#include "runtime/adapters/mpi/blocking.h"
#include "runtime/adapters/mpi/communicators.h"
#include "runtime/adapters/mpi/completion.h"
#include "runtime/adapters/mpi/descriptors.h"
#include "runtime/adapters/mpi/fatal_errors.h"
#include "runtime/core/measurement.h"
#include "runtime/core/output/provenance.h"
#include "runtime/core/output/snapshot.h"
#include "runtime/core/program/program_output.h"
#include "transport/mpi/mpi_transport.h"

const bool expects_mpi = true;

static bool has_joined, world_is_open, is_deferred, is_exiting, has_send_buffer;
static atomic_int open_sessions;
static pid_t rank_process;

#if MPI_VERSION >= 4
static MPI_Session own_session = MPI_SESSION_NULL;
#endif

static void join(MPI_Comm world, bool is_spawned)
{
    has_joined = true;
    rank_process = getpid();
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    PMPI_Get_library_version(version, &(int){0});
    note_mpi_library(version);
    communicators_start(world);
    measurement_join(mpi_transport_open(world), is_spawned);
}

void world_begins(void)
{
    int level = MPI_THREAD_SINGLE;
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Query_thread(&level);
    PMPI_Comm_get_parent(&parent);
    calls_may_overlap |= level == MPI_THREAD_MULTIPLE;
    MPI_Errhandler handler;
    PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
    errors_may_return |= handler != MPI_ERRORS_ARE_FATAL;
    PMPI_Errhandler_free(&handler);
    world_is_open = true;
    note_library_descriptors();
    if (!has_joined)
        join(MPI_COMM_WORLD, parent != MPI_COMM_NULL);
    define_predefined_communicators();
    stand_in_for_fatal_handler(MPI_COMM_WORLD);
    stand_in_for_fatal_handler(MPI_COMM_SELF);
}

static void finish_if_done(void)
{
    if (!has_joined || world_is_open || open_sessions > 0)
        return;
    has_joined = false;
    /* The others may take long, or fail; without us, this output would have appeared by now. */
    if (is_exiting)
        flush_program_output();
    if (!measurement_finish(true))
        return;
    release_kept_receives(&(struct call){0});
    communicators_stop();
    mpi_transport_close();
#if MPI_VERSION >= 4
    if (own_session != MPI_SESSION_NULL)
        PMPI_Session_finalize(&own_session);
#endif
    __typeof__(PMPI_Finalize) *finalize = real_function(FUNCTION_Finalize);
    if (is_deferred)
        finalize();
}

#if MPI_VERSION >= 4
/* A session of our own outlasts the program's. */
void session_begins(void)
{
    calls_may_overlap = true;
    errors_may_return = true;
    open_sessions++;
    if (has_joined)
        return;
    MPI_Group group;
    MPI_Comm world;
    PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own_session);
    PMPI_Group_from_session_pset(own_session, "mpi://WORLD", &group);
    PMPI_Comm_create_from_group(group, "partitur", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &world);
    join(world, false);
    PMPI_Comm_free(&world);
    PMPI_Group_free(&group);
}

void session_ends(void)
{
    open_sessions--;
}
#endif

void note_send_buffer(bool is_attached)
{
    has_send_buffer = is_attached;
}

static void detach_send_buffer(void)
{
#if MPI_VERSION >= 4
    PMPI_Buffer_detach_c(&(void *){NULL}, &(MPI_Count){0});
#else
    PMPI_Buffer_detach(&(void *){NULL}, &(int){0});
#endif
}

int defer_finalize(void)
{
    __typeof__(PMPI_Finalize) *finalize = real_function(FUNCTION_Finalize);
    if (!world_is_open)
        return is_deferred ? MPI_SUCCESS : finalize();
    delete_attributes();
    if (has_send_buffer)
        detach_send_buffer();
    mpi_transport_barrier();
    world_is_open = false;
    is_deferred = true;
    if (is_exiting)
        finish_if_done();
    return MPI_SUCCESS;
}

bool finalize_is_deferred(void)
{
    return is_deferred;
}

/* The child of a vfork shares our memory, and has run no fork handler. */
void finish_if_finalized(void)
{
    if (rank_process == getpid() && !measurement_is_over())
        finish_if_done();
}

/* This runs after the program's destructors, and before the MPI library's. */
__attribute__((destructor)) static void finish_before_mpi_is_unloaded(void)
{
    is_exiting = true;
    finish_if_finalized();
}

static void finish_with_or_without_others(int status, void *unused)
{
    (void)status, (void)unused;
    finish_before_mpi_is_unloaded();
    measurement_finish(false);
}

/* A later library's destructor may still call MPI_Finalize. What a constructor registers runs after all of them. */
__attribute__((constructor)) static void wait_for_last_destructor(void)
{
    on_exit(finish_with_or_without_others, NULL);
    put_awaited_messages = put_awaited;
    before_sudden_exit = finish_if_finalized;
}
