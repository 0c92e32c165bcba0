#include "analysis/region_kinds.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

struct name_rule {
    const char *pattern;
    enum region_kind kind;
    enum role role;
};

/* For lower-case names without "mpi_". The first match counts. */
static const struct name_rule mpi_rules[] = {
    {"init?(_thread)", KIND_INIT, ROLE_FUNCTION},
    {"finalize", KIND_FINALIZE, ROLE_FUNCTION},
    {"?(s)send?(_c)", KIND_BLOCKING_SEND, ROLE_POINT_TO_POINT},
    {"?(i)mrecv?(_c)", KIND_MATCHED_RECEIVE, ROLE_POINT_TO_POINT},
    {"@(?(i)?([bsr])send|?(i)recv|?(i)sendrecv*)?(_c)", KIND_MPI, ROLE_POINT_TO_POINT},
    {"@(wait?(all|any|some)|win_wait)", KIND_WAIT, ROLE_FUNCTION},
    {"@(test?(all|any|some)|request_get_status|win_test)", KIND_POLL, ROLE_FUNCTION},
    {"i?(m)probe", KIND_POLL, ROLE_POINT_TO_POINT},
    {"?(m)probe", KIND_PROBE, ROLE_POINT_TO_POINT},
    {"start?(all)", KIND_MPI, ROLE_FUNCTION},
    {"?(i)barrier", KIND_MPI, ROLE_BARRIER},
    {"?(i)neighbor_*", KIND_NEIGHBOR_COLLECTIVE, ROLE_ALL_TO_ALL},
    {"?(i)@(allgather|alltoall|allreduce|reduce_scatter)*", KIND_MPI, ROLE_ALL_TO_ALL},
    {"?(i)@(bcast|scatter?(v))?(_c)", KIND_MPI, ROLE_ONE_TO_ALL},
    {"?(i)@(reduce|gather?(v))?(_c)", KIND_MPI, ROLE_ALL_TO_ONE},
    {"?(i)?(ex)scan?(_c)", KIND_MPI, ROLE_OTHER_COLLECTIVE},
    {"@(comm_create_@(group|from_group)|intercomm_@(create*|merge))", KIND_FOUND_COMMUNICATOR, ROLE_FUNCTION},
    {"@(comm_@(dup*|split*|create)|cart_@(create|sub)|?(dist_)graph_create*)", KIND_DERIVE_COMMUNICATOR, ROLE_FUNCTION},
    {"win_post", KIND_WINDOW_POST, ROLE_FUNCTION},
    {"win_start", KIND_WINDOW_START, ROLE_FUNCTION},
    {"win_complete", KIND_WINDOW_COMPLETE, ROLE_FUNCTION},
    {"win_flush*", KIND_WINDOW_FLUSH, ROLE_FUNCTION},
    {"@(win_@(create?(_dynamic)|allocate*|free|fence|?(un)lock*)|comm_idup*)", KIND_MPI, ROLE_FUNCTION},
    {"?(r)@(put|get)?(_c)", KIND_MPI, ROLE_RMA},
    {"@(?(r)?(get_)accumulate*|fetch_and_op|compare_and_swap)", KIND_MPI, ROLE_ATOMIC},
};

static const struct name_rule pthread_rules[] = {
    {"pthread_@(mutex|spin|rwlock)_?(try|timed|clock)?(rd|wr)lock", KIND_MUTEX, ROLE_WRAPPER},
    {"pthread_cond_*wait", KIND_CONDITION, ROLE_WRAPPER},
    {"pthread_*join*", KIND_THREAD_JOIN, ROLE_THREAD_WAIT},
};

static const struct name_rule openmp_rules[] = {
    {"omp_@(set|test)_?(nest_)lock", KIND_OMP_LOCK, ROLE_WRAPPER},
    {"@(!$omp|openmp) implicit barrier*", KIND_IMPLICIT_BARRIER, ROLE_IMPLICIT_BARRIER},
    {"@(!$omp|openmp) barrier*", KIND_EXPLICIT_BARRIER, ROLE_BARRIER},
    {"@(!$omp|openmp) parallel*", KIND_PARALLEL, ROLE_PARALLEL},
};

static const struct name_rule *find_rule(const struct name_rule *rules, size_t count, const char *name)
{
    for (const struct name_rule *rule = rules; rule < rules + count; rule++)
        if (fnmatch(rule->pattern, name, FNM_EXTMATCH) == 0)
            return rule;
    return NULL;
}

/* Tools spell one call "MPI_Send", "mpi_send_" or "int MPI_Send(const void*, ...)". */
static void simplify_name(const char *name, char *simple, size_t size)
{
    if (strncmp(name, "int ", 4) == 0)
        name += 4;
    size_t length = 0;
    for (; name[length] && name[length] != '(' && length + 1 < size; length++)
        simple[length] = (char)tolower((unsigned char)name[length]);
    while (length > 0 && (simple[length - 1] == '_' || simple[length - 1] == ' '))
        length--;
    simple[length] = '\0';
}

static enum region_kind adopt(struct region *region, enum paradigm paradigm, const struct name_rule *rule)
{
    if (region->paradigm != paradigm || region->role == ROLE_UNKNOWN)
        region->role = rule->role;
    region->paradigm = paradigm;
    return rule->kind;
}

static enum region_kind kind_by_role(const struct region *region)
{
    enum role role = region->role;
    if (region->paradigm == PARADIGM_MEASUREMENT && role != ROLE_FUNCTION)
        return KIND_MEASUREMENT;
    if (region->paradigm == PARADIGM_OPENMP)
        return role == ROLE_PARALLEL           ? KIND_PARALLEL
               : role == ROLE_BARRIER          ? KIND_EXPLICIT_BARRIER
               : role == ROLE_IMPLICIT_BARRIER ? KIND_IMPLICIT_BARRIER
               : role == ROLE_CRITICAL         ? KIND_CRITICAL
                                               : KIND_PLAIN;
    return role == ROLE_THREAD_WAIT ? KIND_THREAD_JOIN : KIND_PLAIN;
}

static bool communicates(enum role role)
{
    return role == ROLE_BARRIER || role == ROLE_POINT_TO_POINT || role == ROLE_RMA || role == ROLE_ATOMIC ||
           (role >= ROLE_ONE_TO_ALL && role <= ROLE_OTHER_COLLECTIVE);
}

enum region_kind classify_region(struct region *region)
{
    enum region_kind kind = kind_by_role(region);
    /* A function of the program may have any name. */
    if (kind != KIND_PLAIN || region->paradigm == PARADIGM_COMPILER || region->paradigm == PARADIGM_SAMPLING)
        return kind;
    char name[64];
    simplify_name(region->name, name, sizeof name);
    const struct name_rule *rule;
    if (strncmp(name, "mpi_", 4) == 0 && (rule = find_rule(mpi_rules, COUNT_OF(mpi_rules), name + 4)))
        return adopt(region, PARADIGM_MPI, rule);
    if ((rule = find_rule(pthread_rules, COUNT_OF(pthread_rules), name)))
        return adopt(region, PARADIGM_PTHREAD, rule);
    if ((rule = find_rule(openmp_rules, COUNT_OF(openmp_rules), name)))
        return adopt(region, PARADIGM_OPENMP, rule);
    return region->paradigm == PARADIGM_MPI && communicates(region->role) ? KIND_MPI : KIND_PLAIN;
}
