/* The classes into which post-processing sorts the time and visits of regions. A region may be in several. */
#pragma once

#include "model/profile.h"

enum region_class {
    ANY_REGION,
    IN_EXECUTION,
    IN_OVERHEAD,
    IN_COMPUTATION,
    IN_POSIX_IO,
    IN_POSIX_METADATA,
    IN_POSIX_READ,
    IN_POSIX_WRITE,
    IN_LIBRARY,
    IN_MPI,
    IN_MPI_INIT_EXIT,
    IN_MPI_COMMUNICATOR,
    IN_MPI_FILE_MANAGEMENT,
    IN_MPI_WINDOW,
    IN_MPI_BARRIER,
    IN_MPI_ACTIVE_SYNC,
    IN_MPI_PASSIVE_SYNC,
    IN_MPI_P2P,
    IN_MPI_COLLECTIVE,
    IN_MPI_RMA,
    IN_MPI_PUT,
    IN_MPI_GET,
    IN_MPI_ATOMIC,
    IN_MPI_INDIVIDUAL_IO,
    IN_MPI_COLLECTIVE_IO,
    IN_MPI_INDIVIDUAL_FILE_CALL,
    IN_MPI_COLLECTIVE_FILE_CALL,
    IN_MPI_READ,
    IN_MPI_WRITE,
    IN_MPI_REQUEST,
    IN_MPI_REQUEST_START,
    IN_MPI_REQUEST_COMPLETION,
    IN_OMP,
    IN_OMP_PARALLEL,
    IN_OMP_BARRIER,
    IN_OMP_UNCLASSIFIED_BARRIER,
    IN_OMP_EXPLICIT_BARRIER,
    IN_OMP_IMPLICIT_BARRIER,
    IN_OMP_CRITICAL,
    IN_OMP_LOCK,
    IN_OMP_ORDERED,
    IN_OMP_TASKWAIT,
    IN_OMP_FLUSH,
    IN_PTHREAD,
    IN_PTHREAD_MANAGEMENT,
    IN_PTHREAD_MUTEX,
    IN_PTHREAD_CONDITION,
    IN_PTHREAD_BARRIER,
    IN_PTHREAD_RWLOCK,
    IN_SHMEM,
    IN_OPENACC,
    IN_OPENCL,
    IN_OPENCL_KERNEL,
    IN_CUDA,
    IN_CUDA_KERNEL,
    IN_HIP,
    IN_HIP_KERNEL,
    REGION_CLASS_COUNT
};
_Static_assert(REGION_CLASS_COUNT <= 64, "a set of classes is one word");

#define CLASS_BIT(region_class) ((uint64_t)1 << (region_class))

#define ROLE_BIT(role) ((uint64_t)1 << (role))

enum input_kind { ANY_INPUT, PROFILE_INPUT, TRACE_ANALYSIS_INPUT };

/* A rule puts a region into its class if all the conditions that it has hold. Lists are those of name_list.h. */
struct class_rule { // NOLINT(clang-analyzer-optin.performance.Padding)
    enum region_class region_class;
    enum paradigm paradigm;
    const char *prefix, *names; /* with `roles`, one of the two suffices */
    uint64_t roles;
    const char *name_pattern;                /* may have blanks, and a `*` at either end */
    const char *paradigm_words, *role_words; /* lists, for the words that have no enum */
    uint64_t with_any, without;              /* sets of classes, from earlier rules */
    enum input_kind only_for;
};

/* In the order in which they apply. Ends with a rule for ANY_REGION. */
extern const struct class_rule class_rules[];

/* The set of classes of each region of a profile that was read from a file; to be freed. In the analysis of a trace,
 * MPI_Wait and MPI_Test count as point-to-point, since Late Sender is a part of that. */
uint64_t *classify_regions(const struct profile *profile, bool is_trace_analysis);
