#include "transport/mpi/mpi_transport.h"

#include <time.h>

#include "base/memory.h"

/* MPI counts in int, so a message travels in parts; a short part ends it. */
enum { FULL_PART = 1 << 30 };
enum { POLLS_BEFORE_SLEEPING = 2000, LONGEST_SLEEP_NS = 2000000 };

static MPI_Comm channel;

/* MPI would spin, and take the core from a rank that is still computing. */
static void pause_after(uint64_t failed_polls)
{
    if (failed_polls < POLLS_BEFORE_SLEEPING)
        return;
    uint64_t nanoseconds = (failed_polls - POLLS_BEFORE_SLEEPING + 1) * 1000;
    nanosleep(&(struct timespec){0, nanoseconds < LONGEST_SLEEP_NS ? (long)nanoseconds : LONGEST_SLEEP_NS}, NULL);
}

static void wait_for(MPI_Request *request)
{
    int done = 0;
    for (uint64_t polls = 0; PMPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done; polls++)
        pause_after(polls);
}

static void send_bytes(uint32_t to, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent <= size; sent += FULL_PART) {
        MPI_Request request;
        int part = size - sent < FULL_PART ? (int)(size - sent) : FULL_PART;
        PMPI_Isend((const char *)bytes + sent, part, MPI_BYTE, (int)to, 0, channel, &request);
        wait_for(&request);
    }
}

static void *receive_bytes(uint32_t from, size_t *size)
{
    char *bytes = NULL;
    int part = FULL_PART;
    for (*size = 0; part == FULL_PART; *size += (size_t)part) {
        MPI_Status status;
        int arrived = 0;
        for (uint64_t polls = 0; PMPI_Iprobe((int)from, 0, channel, &arrived, &status) == MPI_SUCCESS && !arrived;)
            pause_after(polls++);
        PMPI_Get_count(&status, MPI_BYTE, &part);
        bytes = reallocate(bytes, *size + (size_t)part);
        PMPI_Recv(bytes + *size, part, MPI_BYTE, (int)from, 0, channel, MPI_STATUS_IGNORE);
    }
    return bytes;
}

struct transport mpi_transport_open(MPI_Comm communicator)
{
    int rank, size;
    PMPI_Comm_dup(communicator, &channel);
    PMPI_Comm_rank(channel, &rank);
    PMPI_Comm_size(channel, &size);
    return (struct transport){(uint32_t)rank, (uint32_t)size, send_bytes, receive_bytes};
}

void mpi_transport_barrier(void)
{
    MPI_Request request;
    PMPI_Ibarrier(channel, &request);
    wait_for(&request);
}

void mpi_transport_close(void)
{
    PMPI_Comm_free(&channel);
}
