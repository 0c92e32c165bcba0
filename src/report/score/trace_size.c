#include "report/score/trace_size.h"

#include <string.h>

#include "base/containers.h"
#include "report/name_list.h"

enum { TIMESTAMP = 9 };

/* What a region records besides its enter and leave. All rows that list it add up. */
static const struct {
    const char *prefix, *names;
    uint32_t bytes;
} extra_records[] = {
    {"MPI_", "Send Bsend Rsend Ssend Recv", 35},
    {"MPI_", "Sendrecv Sendrecv_replace", 70},
    {"MPI_", "Isend Ibsend Irsend Issend Send_init Bsend_init Rsend_init Ssend_init Irecv", 63},
    {"MPI_",
     "Allgather Allgatherv Allreduce Alltoall Alltoallv Alltoallw Barrier Bcast Exscan Gather Gatherv Reduce "
     "Reduce_scatter Reduce_scatter_block Scan Scatter Scatterv",
     42},
    {"MPI_I", "allgather* allreduce alltoall* barrier bcast exscan gather* reduce* scan scatter*", 60},
    {"MPI_",
     "Init Init_thread Finalize Intercomm_create* Intercomm_merge Cart_create Cart_sub Graph_create Dist_graph_create*",
     58},
    {"MPI_Comm_", "create create_group create_from_group dup* split* accept connect spawn* join free disconnect", 58},
    {"MPI_Comm_", "idup*", 76},
    {"MPI_File_", "open", 43},
    {"MPI_File_", "close delete", 33},
    {"MPI_File_", "seek*", 35},
    {"MPI_File_",
     "read read_all read_at read_at_all read_ordered read_shared write write_all write_at write_at_all "
     "write_ordered write_shared",
     74},
    {"MPI_File_", "iread* iwrite* *_begin", 65},
    {"MPI_File_", "*_end", 59},
    {"!$omp parallel", "*", 61},
    {"!$omp task", "*", 26},
    {"!$omp task ", "*", 43},
    {"omp_", "set_lock set_nest_lock unset_lock unset_nest_lock", 22},
    {"pthread_", "mutex_unlock cond_wait cond_timedwait", 44},
    {"pthread_", "create", 75},
    {"pthread_", "join", 25},
    {"shmem_", "*_p *_g *_put *_get *_iput *_iget put* get* iput* iget*", 64},
    {"shmem_", "*swap *_fadd *_finc *_add *_inc", 65},
    {"shmem_", "barrier* broadcast* collect* fcollect* *_to_all", 56},
    {"shmem_", "barrier_all", 25},
    {"shmem_", "*wait *wait_until", 7},
    {"shmem_", "set_lock test_lock", 22},
    {"shmem_", "clear_lock", 21},
    {"hip", "Memcpy MemcpyAsync MemcpyWithStream MemcpyHtoD* MemcpyDtoH* MemcpyDtoD* MemcpyFromSymbol*", 64},
    {"", "creat creat64 open open64 openat fdopen fopen fopen64 freopen", 43},
    {"", "unlink unlinkat", 33},
    {"", "lseek lseek64 fseek fseeko fseeko64 fsetpos rewind", 35},
    {"",
     "read write pread pread64 pwrite pwrite64 readv writev preadv pwritev fsync fdatasync syncfs lio_listio fflush "
     "fread fwrite fgetc fgets fputc fputs getc getchar gets putchar puts printf fprintf vprintf vfprintf scanf "
     "fscanf vscanf vfscanf",
     74},
    {"", "sync aio_read aio_write", 65},
    {"", "sync aio_error aio_return", 59},
    {"", "aio_cancel", 25},
    {"", "close closedir fclose", 16},
    {"", "dup dup2 dup3 fcntl", 42},
    {"", "lockf flockfile ftrylockfile", 34},
    {"", "funlockfile", 17},
    {BUFFER_FLUSH_REGION, "*", 19},
    {MEASUREMENT_OFF_REGION, "*", 24},
};

/* OTF2 leaves out the leading zero bytes of a reference, and puts a length byte before the rest. */
static uint64_t reference_size(uint64_t definition_count)
{
    uint64_t size = 1;
    for (uint64_t largest = definition_count - (definition_count > 0); largest > 0; largest >>= 8)
        size++;
    return size;
}

static uint64_t counted_reference_size(const struct profile *profile, const char *kind)
{
    char *key = format_text("Score-P::DefinitionCounters::%s", kind);
    const char *count = profile_find_attribute(profile, key);
    free(key);
    return reference_size(count ? strtoull(count, NULL, 10) : UINT32_MAX);
}

/* With the type byte and the length, which takes nine bytes in a long record. */
static uint64_t record_size(uint64_t payload)
{
    return 1 + (payload < UINT8_MAX ? 1 : 9) + payload;
}

struct record_sizes record_sizes_of(const struct profile *profile, uint32_t counter_count)
{
    uint64_t parameter = counted_reference_size(profile, "Parameter");
    struct record_sizes sizes = {
        .enter_and_leave = 2 * (TIMESTAMP + 1 + reference_size(arrlenu(profile->definitions.regions))),
        .counters = counter_count ? TIMESTAMP + 2 * record_size(3 + 10 * (uint64_t)counter_count) : 0,
        .numeric_parameter = TIMESTAMP + record_size(parameter + 9),
        .string_parameter = TIMESTAMP + record_size(parameter + 5),
        .has_samples = profile_find_metric(profile, "hits") != NO_ID,
    };
    if (sizes.has_samples) {
        uint64_t context = counted_reference_size(profile, "CallingContext");
        sizes.enter_and_leave = 2 * TIMESTAMP + record_size(context + 5) + record_size(context);
        sizes.sample = TIMESTAMP + record_size(context + 5 + counted_reference_size(profile, "InterruptGenerator"));
    }
    return sizes;
}

uint64_t bytes_per_visit(const struct record_sizes *sizes, const struct region *region, bool is_program)
{
    if (region->paradigm == PARADIGM_SAMPLING)
        return 0;
    uint64_t bytes = sizes->counters;
    bool is_measurement = region->paradigm == PARADIGM_MEASUREMENT || strcmp(region->name, MEASUREMENT_OFF_REGION) == 0;
    if (!is_measurement || sizes->has_samples)
        bytes += sizes->enter_and_leave;
    if (is_program) /* Its begin and end. */
        bytes += 2 * TIMESTAMP + record_size(10 + 5 * (uint64_t)region->argument_count) + record_size(9);
    for (size_t i = 0; i < COUNT_OF(extra_records); i++)
        if (name_is_listed(region->name, extra_records[i].prefix, extra_records[i].names))
            bytes += extra_records[i].bytes;
    return bytes;
}
