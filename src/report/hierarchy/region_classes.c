#include "report/hierarchy/region_classes.h"

#include "base/containers.h"
#include "base/patterns.h"
#include "report/name_list.h"

#define MPI_COMPLETIONS "Wait Waitall Waitany Waitsome Test Testall Testany Testsome"

#define KERNEL_ROLES "function kernel"

/* All execution outside these is computation. */
#define RUNTIME_CLASSES                                                                                           \
    (CLASS_BIT(IN_MPI) | CLASS_BIT(IN_OMP_BARRIER) | CLASS_BIT(IN_OMP_CRITICAL) | CLASS_BIT(IN_OMP_LOCK) |        \
     CLASS_BIT(IN_OMP_ORDERED) | CLASS_BIT(IN_OMP_TASKWAIT) | CLASS_BIT(IN_OMP_FLUSH) |                           \
     CLASS_BIT(IN_PTHREAD_MANAGEMENT) | CLASS_BIT(IN_PTHREAD_MUTEX) | CLASS_BIT(IN_PTHREAD_CONDITION) |           \
     CLASS_BIT(IN_PTHREAD_BARRIER) | CLASS_BIT(IN_PTHREAD_RWLOCK) | CLASS_BIT(IN_SHMEM) | CLASS_BIT(IN_OPENACC) | \
     CLASS_BIT(IN_OPENCL) | CLASS_BIT(IN_CUDA) | CLASS_BIT(IN_HIP))

const struct class_rule class_rules[] = {
    {IN_OVERHEAD, .name_pattern = BUFFER_FLUSH_REGION},
    {IN_OVERHEAD, .name_pattern = "BUFFER FLUSH"},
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
    {IN_MPI_REQUEST_START, PARADIGM_MPI, "MPI_", "Start Startall", .without = CLASS_BIT(IN_MPI_P2P),
     .only_for = PROFILE_INPUT},
    {IN_MPI_REQUEST_COMPLETION, PARADIGM_MPI, "MPI_", MPI_COMPLETIONS " Cancel Request_free Request_get_status",
     .without = CLASS_BIT(IN_MPI_P2P), .only_for = PROFILE_INPUT},
    {IN_MPI_REQUEST, .with_any = CLASS_BIT(IN_MPI_REQUEST_START) | CLASS_BIT(IN_MPI_REQUEST_COMPLETION)},
    {IN_MPI_P2P, PARADIGM_MPI, "MPI_", MPI_COMPLETIONS, .only_for = TRACE_ANALYSIS_INPUT},
    {IN_OMP, PARADIGM_OPENMP, "", "*"},
    {IN_OMP_PARALLEL, PARADIGM_OPENMP, "!$omp parallel", "*", ROLE_BIT(ROLE_PARALLEL)},
    {IN_OMP_BARRIER, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_BARRIER) | ROLE_BIT(ROLE_IMPLICIT_BARRIER)},
    {IN_OMP_UNCLASSIFIED_BARRIER, PARADIGM_OPENMP, .name_pattern = "*" UNCLASSIFIED_BARRIER_WORDS "*",
     .with_any = CLASS_BIT(IN_OMP_BARRIER)},
    {IN_OMP_EXPLICIT_BARRIER, PARADIGM_OPENMP, .roles = ROLE_BIT(ROLE_BARRIER),
     .without = CLASS_BIT(IN_OMP_UNCLASSIFIED_BARRIER)},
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
    {IN_PTHREAD_BARRIER, PARADIGM_PTHREAD, "pthread_barrier_", "wait"},
    {IN_PTHREAD_RWLOCK, PARADIGM_PTHREAD, "pthread_rwlock_", "*"},
    {IN_SHMEM, PARADIGM_SHMEM, "", "*"},
    {IN_OPENACC, PARADIGM_OPENACC, "", "*"},
    {IN_OPENCL_KERNEL, PARADIGM_OPENCL, .role_words = KERNEL_ROLES},
    {IN_OPENCL, PARADIGM_OPENCL, .without = CLASS_BIT(IN_OPENCL_KERNEL)},
    {IN_CUDA_KERNEL, PARADIGM_CUDA, .role_words = KERNEL_ROLES},
    {IN_CUDA, PARADIGM_CUDA, .without = CLASS_BIT(IN_CUDA_KERNEL)},
    {IN_HIP_KERNEL, PARADIGM_HIP, .role_words = KERNEL_ROLES},
    {IN_HIP, PARADIGM_HIP, .without = CLASS_BIT(IN_HIP_KERNEL)},
    {IN_LIBRARY, .paradigm_words = "libwrap*"},
    {IN_POSIX_IO, .paradigm_words = "io"},
    {IN_POSIX_METADATA, .roles = ROLE_BIT(ROLE_FILE_IO_METADATA), .with_any = CLASS_BIT(IN_POSIX_IO)},
    {IN_POSIX_READ, .prefix = "", .names = "*read* *getc* *gets *scanf", .with_any = CLASS_BIT(IN_POSIX_IO),
     .without = CLASS_BIT(IN_POSIX_METADATA)},
    {IN_POSIX_WRITE, .prefix = "", .names = "*write* *put* *printf fflush", .with_any = CLASS_BIT(IN_POSIX_IO),
     .without = CLASS_BIT(IN_POSIX_METADATA) | CLASS_BIT(IN_POSIX_READ)},
    {IN_EXECUTION, .without = CLASS_BIT(IN_OVERHEAD)},
    {IN_COMPUTATION, .without = CLASS_BIT(IN_OVERHEAD) | RUNTIME_CLASSES},
    {ANY_REGION},
};

static bool applies(const struct class_rule *rule, const struct region *region, struct region_words words,
                    uint64_t classes)
{
    return (!rule->paradigm || rule->paradigm == region->paradigm) && !(classes & rule->without) &&
           (!rule->with_any || classes & rule->with_any) &&
           (!(rule->roles || rule->names) || rule->roles & ROLE_BIT(region->role) ||
            (rule->names && name_is_listed(region->name, rule->prefix, rule->names))) &&
           (!rule->name_pattern || MATCHES(region->name, rule->name_pattern)) &&
           (!rule->paradigm_words || name_is_listed(words.paradigm, "", rule->paradigm_words)) &&
           (!rule->role_words || name_is_listed(words.role, "", rule->role_words));
}

static uint64_t classes_of(const struct region *region, struct region_words words, enum input_kind kind)
{
    uint64_t classes = CLASS_BIT(ANY_REGION);
    for (const struct class_rule *rule = class_rules; rule->region_class; rule++)
        if ((!rule->only_for || rule->only_for == kind) && applies(rule, region, words, classes))
            classes |= CLASS_BIT(rule->region_class);
    return classes;
}

uint64_t *classify_regions(const struct profile *profile, bool is_trace_analysis)
{
    const struct region *regions = profile->definitions.regions;
    uint64_t *classes = allocate(arrlenu(regions), sizeof *classes);
    for (size_t region = 0; region < arrlenu(regions); region++)
        classes[region] = classes_of(&regions[region], profile->region_words[region],
                                     is_trace_analysis ? TRACE_ANALYSIS_INPUT : PROFILE_INPUT);
    return classes;
}
