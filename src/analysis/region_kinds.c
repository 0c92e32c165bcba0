#include "analysis/region_kinds.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/containers.h"
#include "base/patterns.h"

struct name_rule {
    const char *pattern;
    enum region_kind kind;
    enum role role;
};

/* For lower-case names without their prefix. The first match counts. */
static const struct name_rule mpi_rules[] = {
    {"init?(_thread)", KIND_INIT, ROLE_FUNCTION},
    {"finalize", KIND_FINALIZE, ROLE_FUNCTION},
    {"?(s)send?(_c)", KIND_BLOCKING_SEND, ROLE_POINT_TO_POINT},
    {"?(i)mrecv?(_c)", KIND_MATCHED_RECEIVE, ROLE_POINT_TO_POINT},
    {"@(?(i)?([bsr])send|?(i)recv|?(i)sendrecv*)?(_c)", KIND_MPI, ROLE_POINT_TO_POINT},
    {"wait?(all|any|some)", KIND_WAIT, ROLE_POINT_TO_POINT},
    {"win_wait", KIND_WAIT, ROLE_FUNCTION},
    {"@(test?(all|any|some)|request_get_status|win_test)", KIND_POLL, ROLE_FUNCTION},
    {"i?(m)probe", KIND_POLL, ROLE_POINT_TO_POINT},
    {"?(m)probe", KIND_PROBE, ROLE_POINT_TO_POINT},
    {"start?(all)", KIND_START, ROLE_FUNCTION},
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
    {"@(mutex|spin|rwlock)_?(try|timed|clock)?(rd|wr)lock?( [(]contended[)])", KIND_MUTEX, ROLE_WRAPPER},
    {"cond_*wait", KIND_CONDITION, ROLE_WRAPPER},
    {"*join*", KIND_THREAD_JOIN, ROLE_THREAD_WAIT},
};

static const struct name_rule openmp_rules[] = {
    {"@(omp|openmp)[_ ]@(set|test)[_ ]?(nest[_ ])lock", KIND_OMP_LOCK, ROLE_WRAPPER},
    {"@(!$omp|openmp) implicit barrier*", KIND_IMPLICIT_BARRIER, ROLE_IMPLICIT_BARRIER},
    {"@(!$omp|openmp) barrier*", KIND_EXPLICIT_BARRIER, ROLE_BARRIER},
    {"openmp critical", KIND_CRITICAL, ROLE_CRITICAL},
    {"@(!$omp|openmp) parallel*", KIND_PARALLEL, ROLE_PARALLEL},
};

/* For whole names, of CUDA, HIP and OpenCL. These leave the role alone. */
static const struct name_rule device_rules[] = {
    {"@(*synchronize*|clfinish|clwaitforevents|wait for command queue|@(cuda|hip|cumem)free?(host)?(_v2))",
     KIND_DEVICE_SYNC},
    {"@(@(cu|hip)*memcpy*async*|clenqueue@(read|write|copy)*)", KIND_COPY_LAUNCH},
    {"@(cu|hip)*memcpy*", KIND_BLOCKING_COPY},
    {"*launchhostfunc*", KIND_DEVICE_CALL},
    {"@(@(cu|hip)*launch*|clenqueue@(*kernel|task))", KIND_KERNEL_LAUNCH},
    {"@(clenqueue*|@(cu|hip)*@(memset|prefetch|query|reset|destroy)*|clrelease@(commandqueue|context))",
     KIND_DEVICE_CALL},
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
    /* Other regions of this paradigm stand for the program, or for parts of it without a name. */
    if (region->paradigm == PARADIGM_MEASUREMENT)
        return strcasestr(region->name, "flush") || strcasestr(region->name, "checkpoint") ? KIND_MEASUREMENT
                                                                                           : KIND_PLAIN;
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

/* Where a trace gives no region one of these paradigms, its tool does not know them, and names have to do. */
static enum region_kind classify_region(struct region *region, const bool *is_paradigm_used)
{
    static const struct {
        enum paradigm paradigm;
        const char *prefix;
        const struct name_rule *rules;
        size_t count;
    } families[] = {{PARADIGM_MPI, "mpi_", mpi_rules, COUNT_OF(mpi_rules)},
                    {PARADIGM_PTHREAD, "pthread_", pthread_rules, COUNT_OF(pthread_rules)},
                    {PARADIGM_OPENMP, "", openmp_rules, COUNT_OF(openmp_rules)}};
    enum region_kind kind = kind_by_role(region);
    if (MATCHES(region->name, "sleep", "usleep", "nanosleep", "clock_nanosleep", "sched_yield", "_gfortran_sleep_*"))
        return KIND_SLEEP;
    /* A function of the program may have any name. */
    if (kind != KIND_PLAIN || region->paradigm == PARADIGM_COMPILER || region->paradigm == PARADIGM_SAMPLING)
        return kind;
    char name[64];
    simplify_name(region->name, name, sizeof name);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        size_t length = strlen(families[i].prefix);
        if ((region->paradigm != families[i].paradigm && is_paradigm_used[families[i].paradigm]) ||
            strncmp(name, families[i].prefix, length) != 0)
            continue;
        const struct name_rule *rule = find_rule(families[i].rules, families[i].count, name + length);
        if (rule)
            return adopt(region, families[i].paradigm, rule);
        if (length > 0)
            region->paradigm = families[i].paradigm;
    }
    return region->paradigm == PARADIGM_MPI && communicates(region->role) ? KIND_MPI : KIND_PLAIN;
}

static enum region_kind classify_device_call(struct region *region)
{
    /* Newer traces have a role for kernels, which Cube lacks. */
    if (region->role > ROLE_FILE_IO_METADATA)
        region->role = ROLE_FUNCTION;
    char name[64];
    simplify_name(region->name, name, sizeof name);
    const struct name_rule *rule = find_rule(device_rules, COUNT_OF(device_rules), name);
    return rule ? rule->kind : KIND_PLAIN;
}

static bool is_of_device(enum paradigm paradigm)
{
    return paradigm == PARADIGM_CUDA || paradigm == PARADIGM_HIP || paradigm == PARADIGM_OPENCL;
}

uint8_t *classify_all_regions(struct region *regions, bool has_streams)
{
    bool is_paradigm_used[UINT8_MAX + 1] = {0};
    for_each (region, regions)
        is_paradigm_used[region->paradigm] = true;
    uint8_t *kinds = NULL;
    for_each (region, regions)
        arrput(kinds, has_streams && is_of_device(region->paradigm) ? classify_device_call(region)
                                                                    : classify_region(region, is_paradigm_used));
    return kinds;
}
