/* libgomp's entry points for parallel regions. */
#include "runtime/adapters/openmp/teams.h"
#include "runtime/core/interposition.h"

int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_max_threads(void);

typedef void outlined(void *data);

struct region_call {
    void *reductions; /* GOMP_parallel_reductions reads them from the first word of its data */
    outlined *body;
    void *data;
    uintptr_t worksharing_key; /* of a combined construct, or 0 */
    struct team team;
};
_Static_assert(sizeof(struct region_call) <= CACHE_LINE, "for team_share");

static _Thread_local unsigned open_regions __attribute__((tls_model("initial-exec")));

static void run_member(void *context)
{
    const struct region_call *call = context;
    member_begins(&call->team, (uint32_t)omp_get_thread_num(), (uint32_t)omp_get_num_threads());
    if (call->worksharing_key)
        construct_begins(OWN_SLOT(), call->worksharing_key);
    call->body(call->data);
    member_enters_closing_barrier(&call->team);
}

/* Returns the argument for run_member. */
static void *fork_team(struct region_call *call, const uintptr_t *slot, unsigned threads)
{
    call->team.region_key = construct_key(CONSTRUCT_OUTLINED_PARALLEL, (uintptr_t)call->body);
    call->team.barrier_key = construct_key(CONSTRUCT_OUTLINED_CLOSING_BARRIER, (uintptr_t)call->body);
    team_fork(&call->team, slot, threads ? threads : (unsigned)omp_get_max_threads());
    /* If recording was off when the outer region began, an inner one would overwrite its copy. */
    return open_regions++ == 0 && call->team.crew ? team_share(&call->team, call, sizeof *call) : call;
}

static void join_team(const struct region_call *call)
{
    open_regions--;
    team_join(&call->team);
}

INTERPOSE(void, GOMP_parallel, outlined *body, void *data, unsigned threads, unsigned flags)
{
    struct region_call call = {NULL, body, data};
    NEXT(GOMP_parallel)(run_member, fork_team(&call, OWN_SLOT(), threads), threads, flags);
    join_team(&call);
}

INTERPOSE(unsigned, GOMP_parallel_reductions, outlined *body, void *data, unsigned threads, unsigned flags)
{
    struct region_call call = {*(void **)data, body, data};
    unsigned result = NEXT(GOMP_parallel_reductions)(run_member, fork_team(&call, OWN_SLOT(), threads), threads, flags);
    join_team(&call);
    return result;
}

/* These differ only in how many integers follow. Passing on more than there are does no harm. */
#define COMBINED(function, construct)                                                                               \
    INTERPOSE(void, function, outlined *body, void *data, unsigned threads, long a, long b, long c, long d, long e) \
    {                                                                                                               \
        struct region_call call = {NULL, body, data, construct_key(construct, (uintptr_t)body)};                    \
        NEXT(function)(run_member, fork_team(&call, OWN_SLOT(), threads), threads, a, b, c, d, e);                  \
        join_team(&call);                                                                                           \
    }

COMBINED(GOMP_parallel_loop_static, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_dynamic, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_guided, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_runtime, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_nonmonotonic_dynamic, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_nonmonotonic_guided, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_nonmonotonic_runtime, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_loop_maybe_nonmonotonic_runtime, CONSTRUCT_OUTLINED_FOR)
COMBINED(GOMP_parallel_sections, CONSTRUCT_OUTLINED_SECTIONS)
