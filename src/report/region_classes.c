#include "report/region_classes.h"

#include <string.h>

#include "base/containers.h"
#include "report/name_list.h"

#define ROLE_BIT(role) ((uint64_t)1 << (role))

#define MPI_COMPLETIONS "Wait Waitall Waitany Waitsome Test Testall Testany Testsome"

/* A region is in a class if it has the paradigm, and one of the roles or one of the names. */
static const struct {
    enum region_class region_class;
    enum paradigm paradigm;
    const char *prefix, *names;
    uint64_t roles;
} tests[] = {
    {IN_MPI, PARADIGM_MPI, "", "*"},
    {IN_MPI_INIT_EXIT, PARADIGM_MPI, "MPI_", "Init Init_thread Initialized Finalize Finalized Session_*"},
    {IN_MPI_COMMUNICATOR, PARADIGM_MPI, "MPI_",
     "Cart* Dims_create Dist_graph_* Graph* Intercomm_* Topo_test *_port Lookup_name Publish_name Unpublish_name"},
    {IN_MPI_COMMUNICATOR, PARADIGM_MPI, "MPI_Comm_",
     "accept compare connect create create_group create_from_group *_keyval disconnect dup* free* group idup* join "
     "rank remote_* size "
     "spawn* split* test_inter get_parent *_attr *_info *_name"},
    {IN_MPI_FILE_MANAGEMENT, PARADIGM_MPI, "MPI_File_", "close delete get_* open preallocate seek* set_* sync"},
    {IN_MPI_WINDOW, PARADIGM_MPI, "MPI_Win_",
     "allocate* attach create create_dynamic detach free *_keyval *_attr *_info *_name get_group shared_query"},
    {IN_MPI_BARRIER, PARADIGM_MPI, .roles = ROLE_BIT(ROLE_BARRIER)},
    {IN_MPI_ACTIVE_SYNC, PARADIGM_MPI, "MPI_Win_", "complete fence post start test wait"},
    {IN_MPI_PASSIVE_SYNC, PARADIGM_MPI, "MPI_Win_", "lock* unlock* flush* sync"},
    {IN_MPI_P2P, PARADIGM_MPI, .roles = ROLE_BIT(ROLE_POINT_TO_POINT)},
    {IN_MPI_COLLECTIVE, PARADIGM_MPI,
     .roles = ROLE_BIT(ROLE_ONE_TO_ALL) | ROLE_BIT(ROLE_ALL_TO_ONE) | ROLE_BIT(ROLE_ALL_TO_ALL) |
              ROLE_BIT(ROLE_OTHER_COLLECTIVE)},
    {IN_MPI_RMA, PARADIGM_MPI, .roles = ROLE_BIT(ROLE_RMA) | ROLE_BIT(ROLE_ATOMIC)},
    {IN_MPI_PUT, PARADIGM_MPI, "MPI_", "Put Rput"},
    {IN_MPI_GET, PARADIGM_MPI, "MPI_", "Get Rget"},
    {IN_MPI_ATOMIC, PARADIGM_MPI, .roles = ROLE_BIT(ROLE_ATOMIC)},
    {IN_MPI_INDIVIDUAL_IO, PARADIGM_MPI, "MPI_File_", "*read *write *_at *read_shared *write_shared"},
    {IN_MPI_COLLECTIVE_IO, PARADIGM_MPI, "MPI_File_", "*_all *_ordered *_begin *_end"},
    {IN_MPI_INDIVIDUAL_FILE_CALL, PARADIGM_MPI, "MPI_File_", "*read *write *_at *_shared delete get_* seek"},
    {IN_MPI_COLLECTIVE_FILE_CALL, PARADIGM_MPI, "MPI_File_",
     "*_all *_ordered *_begin *_end close open preallocate set_* sync"},
    {IN_MPI_READ, PARADIGM_MPI, "MPI_File_", "*read*"},
    {IN_MPI_WRITE, PARADIGM_MPI, "MPI_File_", "*write*"},
    {IN_MPI_REQUEST_START, PARADIGM_MPI, "MPI_", "Start Startall"},
    {IN_MPI_REQUEST_COMPLETION, PARADIGM_MPI, "MPI_", MPI_COMPLETIONS " Cancel Request_free Request_get_status"},
    {IN_OMP, PARADIGM_OPENMP, "", "*"},
    {IN_OMP_PARALLEL, PARADIGM_OPENMP, "!$omp parallel", "*", ROLE_BIT(ROLE_PARALLEL)},
    {IN_OMP_EXPLICIT_BARRIER, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_BARRIER)},
    {IN_OMP_IMPLICIT_BARRIER, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_IMPLICIT_BARRIER)},
    {IN_OMP_CRITICAL, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_CRITICAL) | ROLE_BIT(ROLE_ATOMIC)},
    {IN_OMP_LOCK, PARADIGM_OPENMP, "omp_", "*_lock*"},
    {IN_OMP_ORDERED, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_ORDERED)},
    {IN_OMP_TASKWAIT, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_TASK_WAIT)},
    {IN_OMP_FLUSH, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_FLUSH)},
    {IN_PTHREAD, PARADIGM_PTHREAD, "", "*"},
    {IN_PTHREAD_MANAGEMENT, PARADIGM_PTHREAD, "pthread_", "cancel create detach exit *join*"},
    {IN_PTHREAD_MUTEX, PARADIGM_PTHREAD, "pthread_mutex_", "*"},
    {IN_PTHREAD_CONDITION, PARADIGM_PTHREAD, "pthread_cond_", "*"},
    {IN_SHMEM, PARADIGM_SHMEM, "", "*"},
    {IN_OPENACC, PARADIGM_OPENACC, "", "*"},
};

static const struct {
    enum paradigm paradigm;
    enum region_class calls, kernels;
} accelerators[] = {
    {PARADIGM_OPENCL, IN_OPENCL, IN_OPENCL_KERNEL},
    {PARADIGM_CUDA, IN_CUDA, IN_CUDA_KERNEL},
    {PARADIGM_HIP, IN_HIP, IN_HIP_KERNEL},
};

/* All execution outside these is computation. */
static const uint64_t runtime_classes =
    CLASS_BIT(IN_MPI) | CLASS_BIT(IN_OMP_EXPLICIT_BARRIER) | CLASS_BIT(IN_OMP_IMPLICIT_BARRIER) |
    CLASS_BIT(IN_OMP_CRITICAL) | CLASS_BIT(IN_OMP_LOCK) | CLASS_BIT(IN_OMP_ORDERED) | CLASS_BIT(IN_OMP_TASKWAIT) |
    CLASS_BIT(IN_OMP_FLUSH) | CLASS_BIT(IN_PTHREAD_MANAGEMENT) | CLASS_BIT(IN_PTHREAD_MUTEX) |
    CLASS_BIT(IN_PTHREAD_CONDITION) | CLASS_BIT(IN_SHMEM) | CLASS_BIT(IN_OPENACC) | CLASS_BIT(IN_OPENCL) |
    CLASS_BIT(IN_CUDA) | CLASS_BIT(IN_HIP);

static uint64_t classes_by_table(const struct region *region)
{
    uint64_t classes = 0;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (tests[i].paradigm == region->paradigm &&
            (tests[i].roles & ROLE_BIT(region->role) ||
             (tests[i].names && name_is_listed(region->name, tests[i].prefix, tests[i].names))))
            classes |= CLASS_BIT(tests[i].region_class);
    return classes;
}

static uint64_t classes_by_words(const struct region *region, struct region_words words)
{
    for (size_t i = 0; i < COUNT_OF(accelerators); i++)
        if (region->paradigm == accelerators[i].paradigm)
            return CLASS_BIT(name_is_listed(words.role, "", "function kernel") ? accelerators[i].kernels
                                                                               : accelerators[i].calls);
    if (name_is_listed(words.paradigm, "libwrap", "*"))
        return CLASS_BIT(IN_LIBRARY);
    if (strcmp(words.paradigm, "io") != 0)
        return 0;
    if (region->role == ROLE_FILE_IO_METADATA)
        return CLASS_BIT(IN_POSIX_IO) | CLASS_BIT(IN_POSIX_METADATA);
    if (name_is_listed(region->name, "", "*read* *getc* *gets *scanf"))
        return CLASS_BIT(IN_POSIX_IO) | CLASS_BIT(IN_POSIX_READ);
    return CLASS_BIT(IN_POSIX_IO) |
           (name_is_listed(region->name, "", "*write* *put* *printf fflush") ? CLASS_BIT(IN_POSIX_WRITE) : 0);
}

static uint64_t classes_of(const struct region *region, struct region_words words, bool is_trace_analysis)
{
    if (strcmp(region->name, BUFFER_FLUSH_REGION) == 0 || strcmp(region->name, "BUFFER FLUSH") == 0)
        return CLASS_BIT(ANY_REGION) | CLASS_BIT(IN_OVERHEAD);
    uint64_t classes = classes_by_table(region) | classes_by_words(region, words);
    const uint64_t requests = CLASS_BIT(IN_MPI_REQUEST_START) | CLASS_BIT(IN_MPI_REQUEST_COMPLETION);
    if (classes & requests && is_trace_analysis)
        classes =
            (classes & ~requests) | (name_is_listed(region->name, "MPI_", MPI_COMPLETIONS) ? CLASS_BIT(IN_MPI_P2P) : 0);
    else if (classes & requests && !(classes & CLASS_BIT(IN_MPI_P2P)))
        classes |= CLASS_BIT(IN_MPI_REQUEST);
    else
        classes &= ~requests;
    return classes | CLASS_BIT(ANY_REGION) | CLASS_BIT(IN_EXECUTION) |
           (classes & runtime_classes ? 0 : CLASS_BIT(IN_COMPUTATION));
}

uint64_t *classify_regions(const struct profile *profile, bool is_trace_analysis)
{
    const struct region *regions = profile->definitions.regions;
    uint64_t *classes = allocate(arrlenu(regions), sizeof *classes);
    for (size_t region = 0; region < arrlenu(regions); region++)
        classes[region] = classes_of(&regions[region], profile->region_words[region], is_trace_analysis);
    return classes;
}
