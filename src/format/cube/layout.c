#include "format/cube/layout.h"

#include <string.h>

#include "model/tree_order.h"

static const char *const paradigm_words[] = {
    [PARADIGM_UNKNOWN] = "unknown",
    [PARADIGM_USER] = "user",
    [PARADIGM_COMPILER] = "compiler",
    [PARADIGM_OPENMP] = "openmp",
    [PARADIGM_MPI] = "mpi",
    [PARADIGM_CUDA] = "cuda",
    [PARADIGM_MEASUREMENT] = "measurement",
    [PARADIGM_PTHREAD] = "pthread",
    [PARADIGM_SHMEM] = "shmem",
    [PARADIGM_OPENACC] = "openacc",
    [PARADIGM_OPENCL] = "opencl",
    [PARADIGM_SAMPLING] = "sampling",
    [PARADIGM_HIP] = "hip",
    [PARADIGM_KOKKOS] = "kokkos",
};

static const char *const role_words[] = {
    [ROLE_UNKNOWN] = "unknown",
    [ROLE_FUNCTION] = "function",
    [ROLE_WRAPPER] = "wrapper",
    [ROLE_LOOP] = "loop",
    [ROLE_CODE] = "code",
    [ROLE_PARALLEL] = "parallel",
    [ROLE_SECTIONS] = "sections",
    [ROLE_SECTION] = "section",
    [ROLE_WORKSHARE] = "workshare",
    [ROLE_SINGLE] = "single",
    [ROLE_SINGLE_SBLOCK] = "single sblock",
    [ROLE_MASTER] = "master",
    [ROLE_CRITICAL] = "critical",
    [ROLE_CRITICAL_SBLOCK] = "critical sblock",
    [ROLE_ATOMIC] = "atomic",
    [ROLE_BARRIER] = "barrier",
    [ROLE_IMPLICIT_BARRIER] = "implicit barrier",
    [ROLE_FLUSH] = "flush",
    [ROLE_ORDERED] = "ordered",
    [ROLE_ORDERED_SBLOCK] = "ordered sblock",
    [ROLE_TASK] = "task",
    [ROLE_TASK_CREATE] = "task create",
    [ROLE_TASK_WAIT] = "taskwait",
    [ROLE_ONE_TO_ALL] = "one2all",
    [ROLE_ALL_TO_ONE] = "all2one",
    [ROLE_ALL_TO_ALL] = "all2all",
    [ROLE_OTHER_COLLECTIVE] = "other collective",
    [ROLE_FILE_IO] = "file io",
    [ROLE_POINT_TO_POINT] = "point2point",
    [ROLE_RMA] = "rma",
    [ROLE_DATA_TRANSFER] = "data transfer",
    [ROLE_ARTIFICIAL] = "artificial",
    [ROLE_THREAD_CREATE] = "thread create",
    [ROLE_THREAD_WAIT] = "thread wait",
    [ROLE_TASK_UNTIED] = "untied task",
    [ROLE_ALLOCATE] = "allocate",
    [ROLE_DEALLOCATE] = "deallocate",
    [ROLE_REALLOCATE] = "reallocate",
    [ROLE_FILE_IO_METADATA] = "file io metadata",
};

uint32_t *cube_row_order(const struct call_tree *tree, bool includes_callees)
{
    return (includes_callees ? siblings_first_order : depth_first_order)(FOREST_OF(tree->paths));
}

static const char *word_at(const char *const *words, size_t count, size_t index)
{
    return words[index < count && words[index] ? index : 0];
}

/* A group after a colon, as in "user:module", makes no difference. */
static size_t index_of(const char *const *words, size_t count, const char *word)
{
    size_t length = strcspn(word, ":");
    for (size_t i = 0; i < count; i++)
        if (words[i] && strncmp(words[i], word, length) == 0 && !words[i][length])
            return i;
    return 0;
}

const char *cube_paradigm_word(enum paradigm paradigm)
{
    return word_at(paradigm_words, COUNT_OF(paradigm_words), paradigm);
}

const char *cube_role_word(enum role role)
{
    return word_at(role_words, COUNT_OF(role_words), role);
}

enum paradigm cube_paradigm_of(const char *word)
{
    return (enum paradigm)index_of(paradigm_words, COUNT_OF(paradigm_words), word);
}

enum role cube_role_of(const char *word)
{
    return (enum role)index_of(role_words, COUNT_OF(role_words), word);
}

const char *cube_type_word(enum value_type type)
{
    static const char *const type_words[] = {[VALUE_DOUBLE] = "DOUBLE",
                                             [VALUE_UINT64] = "UINT64",
                                             [VALUE_INT64] = "INT64",
                                             [VALUE_MINIMUM] = "MINDOUBLE",
                                             [VALUE_MAXIMUM] = "MAXDOUBLE"};
    return type_words[type];
}

const char *cube_location_word(enum location_type type)
{
    return type == LOCATION_STREAM ? "gpu" : type == LOCATION_METRIC ? "metric" : "thread";
}
