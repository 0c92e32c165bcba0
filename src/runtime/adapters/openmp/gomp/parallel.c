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

static void run_member(void *context)
{
    const struct region_call *call = context;
    member_begins(&call->team, (uint32_t)omp_get_thread_num(), (uint32_t)omp_get_num_threads());
    if (call->worksharing_key)
        construct_begins(OWN_SLOT(), call->worksharing_key);
    call->body(call->data);
    member_enters_closing_barrier(&call->team);
}

static void fork_team(struct region_call *call, const uintptr_t *slot, unsigned threads)
{
    call->team.region_key = construct_key(CONSTRUCT_OUTLINED_PARALLEL, (uintptr_t)call->body);
    call->team.barrier_key = construct_key(CONSTRUCT_OUTLINED_CLOSING_BARRIER, (uintptr_t)call->body);
    team_fork(&call->team, slot, threads ? threads : (unsigned)omp_get_max_threads());
}

INTERPOSE(void, GOMP_parallel, outlined *body, void *data, unsigned threads, unsigned flags)
{
    struct region_call call = {NULL, body, data};
    fork_team(&call, OWN_SLOT(), threads);
    NEXT(GOMP_parallel)(run_member, &call, threads, flags);
    team_join(&call.team);
}

INTERPOSE(unsigned, GOMP_parallel_reductions, outlined *body, void *data, unsigned threads, unsigned flags)
{
    struct region_call call = {*(void **)data, body, data};
    fork_team(&call, OWN_SLOT(), threads);
    unsigned result = NEXT(GOMP_parallel_reductions)(run_member, &call, threads, flags);
    team_join(&call.team);
    return result;
}

/* These differ only in how many integers follow. Passing on more than there are does no harm. */
#define COMBINED(function, construct)                                                                               \
    INTERPOSE(void, function, outlined *body, void *data, unsigned threads, long a, long b, long c, long d, long e) \
    {                                                                                                               \
        struct region_call call = {NULL, body, data, construct_key(construct, (uintptr_t)body)};                    \
        fork_team(&call, OWN_SLOT(), threads);                                                                      \
        NEXT(function)(run_member, &call, threads, a, b, c, d, e);                                                  \
        team_join(&call.team);                                                                                      \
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
