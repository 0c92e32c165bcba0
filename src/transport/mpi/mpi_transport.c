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

static int next_part(size_t unsent)
{
    return unsent < FULL_PART ? (int)unsent : FULL_PART;
}

static void send_bytes(uint32_t to, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent <= size; sent += FULL_PART) {
        MPI_Request request;
        int part = next_part(size - sent);
        PMPI_Isend((const char *)bytes + sent, part, MPI_BYTE, (int)to, 0, channel, &request);
        wait_for(&request);
    }
}

static void *receive_with_tag(uint32_t from, int tag, size_t *size)
{
    char *bytes = NULL;
    int part = FULL_PART;
    for (*size = 0; part == FULL_PART; *size += (size_t)part) {
        MPI_Status status;
        int arrived = 0;
        for (uint64_t polls = 0; PMPI_Iprobe((int)from, tag, channel, &arrived, &status) == MPI_SUCCESS && !arrived;)
            pause_after(polls++);
        PMPI_Get_count(&status, MPI_BYTE, &part);
        bytes = reallocate(bytes, *size + (size_t)part);
        PMPI_Recv(bytes + *size, part, MPI_BYTE, (int)from, tag, channel, MPI_STATUS_IGNORE);
    }
    return bytes;
}

static void *receive_bytes(uint32_t from, size_t *size)
{
    return receive_with_tag(from, 0, size);
}

static MPI_Request *start_shipping(const struct shipment *shipments, size_t count, int tag, int *request_count)
{
    size_t part_count = 0;
    for (size_t i = 0; i < count; i++)
        part_count += shipments[i].size / FULL_PART + 1;
    MPI_Request *requests = allocate(part_count, sizeof(MPI_Request));
    *request_count = 0;
    for (const struct shipment *shipment = shipments; shipment < shipments + count; shipment++)
        for (size_t sent = 0; sent <= shipment->size; sent += FULL_PART) {
            int part = next_part(shipment->size - sent);
            PMPI_Issend((const char *)shipment->bytes + sent, part, MPI_BYTE, (int)shipment->rank, tag, channel,
                        &requests[(*request_count)++]);
        }
    return requests;
}

/* Nobody knows who will send to it. A process joins a barrier when all of its own shipments have been taken, so the
 * barrier ends when all have. That costs nothing for each pair that has nothing to say. */
static void exchange(const struct shipment *shipments, size_t count, void (*take)(void *, struct shipment),
                     void *context)
{
    /* A fast process may be one exchange ahead. */
    static int tag = 1;
    tag = 3 - tag;
    int request_count, shipped_count = 0;
    MPI_Request *requests = start_shipping(shipments, count, tag, &request_count), barrier = MPI_REQUEST_NULL;
    for (uint64_t polls = 0;; pause_after(polls++)) {
        MPI_Status status;
        int arrived = 0, done = 0;
        PMPI_Iprobe(MPI_ANY_SOURCE, tag, channel, &arrived, &status);
        if (arrived) {
            struct shipment shipment = {.rank = (uint32_t)status.MPI_SOURCE};
            shipment.bytes = receive_with_tag(shipment.rank, tag, &shipment.size);
            take(context, shipment);
            polls = 0;
        } else if (shipped_count < request_count) {
            PMPI_Test(&requests[shipped_count], &done, MPI_STATUS_IGNORE);
            shipped_count += done;
            polls = done ? 0 : polls;
        } else if (barrier == MPI_REQUEST_NULL) {
            PMPI_Ibarrier(channel, &barrier);
        } else if (PMPI_Test(&barrier, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done) {
            break;
        }
    }
    free(requests);
}

struct transport mpi_transport_open(MPI_Comm communicator)
{
    int rank, size;
    PMPI_Comm_dup(communicator, &channel);
    PMPI_Comm_rank(channel, &rank);
    PMPI_Comm_size(channel, &size);
    return (struct transport){(uint32_t)rank, (uint32_t)size, send_bytes, receive_bytes, exchange};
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
