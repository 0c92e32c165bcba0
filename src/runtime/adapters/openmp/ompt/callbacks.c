/* The OpenMP tools interface, as LLVM's and Intel's runtimes have it. */
#include <omp-tools.h>

#include "base/memory.h"
#include "runtime/adapters/openmp/mutexes.h"
#include "runtime/adapters/openmp/tasks.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/modules.h"
#include "runtime/core/shelter.h"

#define AT(construct, code) construct_key(construct, (uintptr_t)(code))

struct parallel_region {
    struct team team;
    const void *code;
};
_Static_assert(sizeof(struct parallel_region) <= CACHE_LINE, "for team_share");

struct explicit_task {
    struct task task;
    bool has_begun;
};

/* The runtime does not say whether a lock was only tested, so its call is recorded when it has succeeded. */
static _Thread_local uint64_t lock_call_began_at __attribute__((tls_model("initial-exec")));

/* The end of a cancelled loop is not reported; the barrier after it is. */
static _Thread_local bool has_cancelled_work __attribute__((tls_model("initial-exec")));

/* Whether the thread has begun a parallel region's task since its initial task, or since its team's in a league. */
static _Thread_local bool was_in_parallel __attribute__((tls_model("initial-exec")));

/* The task of a league with only one team is reported with the data of some earlier region. */
static _Thread_local const struct parallel_region *new_league __attribute__((tls_model("initial-exec")));

static _Thread_local bool leads_helper_threads __attribute__((tls_model("initial-exec")));

static uintptr_t address_in_runtime;

static bool is_runtime_code(const void *code)
{
    /* In the child of a fork, the lock may be held by a thread that is gone. */
    if (is_instrumented_code((uintptr_t)code) || measurement_is_over())
        return false;
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    const struct module *module = lock_module_at((uintptr_t)code);
    bool is_runtime = module && module->begin <= address_in_runtime && address_in_runtime < module->end;
    unlock_process();
    current_recorder = own;
    return is_runtime;
}

/* The runtime's initial tasks begin regions of its own: one without a place around each team of a league, and one for
 * the helper threads that run target tasks. In other tasks, a place in the runtime comes from a tail call. */
static void parallel_begins(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel, unsigned requested,
                            int flags, const void *code)
{
    (void)task, (void)frame;
    parallel->ptr = NULL;
    bool is_league = flags & ompt_parallel_league;
    if (!is_league && !was_in_parallel && (!code || (!running_task(0) && is_runtime_code(code)))) {
        leads_helper_threads = code != NULL;
        return;
    }
    static struct parallel_region unrecorded;
    struct parallel_region region = {{.region_key = AT(is_league ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL, code),
                                      .barrier_key = AT(CONSTRUCT_IMPLICIT_BARRIER, code)},
                                     code};
    team_fork(&region.team, OWN_SLOT(), requested);
    parallel->ptr = region.team.crew ? team_share(&region.team, &region, sizeof region) : &unrecorded;
    new_league = is_league ? parallel->ptr : NULL;
}

static void parallel_ends(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code)
{
    (void)task, (void)flags, (void)code;
    struct parallel_region *region = parallel->ptr;
    if (region)
        team_join(&region->team);
    parallel->ptr = NULL;
}

/* A worker's end is reported only when its next region begins, and is of no use. */
static void implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, unsigned size,
                          unsigned number, int flags)
{
    if (endpoint != ompt_scope_begin)
        return;
    task->ptr = NULL;
    was_in_parallel = !(flags & ompt_task_initial);
    const struct parallel_region *region = !was_in_parallel && size == 1 ? new_league : parallel ? parallel->ptr : NULL;
    new_league = NULL;
    if (region)
        member_begins(&region->team, number, size);
}

static void scope(const uintptr_t *slot, ompt_scope_endpoint_t endpoint, uintptr_t key, enum role role)
{
    if (endpoint == ompt_scope_begin)
        construct_begins(slot, key);
    else
        construct_ends(slot, role);
}

/* Before OpenMP 5.1 the closing barrier had no kind of its own. It has no place on workers, and the region's on the
 * master. Where that is unknown, because the region is not recorded, any implicit barrier may be the closing one. */
static bool is_closing_barrier(ompt_sync_region_t kind, const struct parallel_region *region, const void *code)
{
    return kind == ompt_sync_region_barrier_implicit_parallel || kind == ompt_sync_region_barrier_teams ||
           (kind == ompt_sync_region_barrier_implicit && (!region || !region->code || !code || code == region->code));
}

/* The last part of an untied task may end unreported, when an earlier part is still returning on another thread. That
 * thread then reports the completion of a task that it no longer runs. Any other unknown task is the implicit one. */
static void end_tasks_above(const ompt_data_t *task, bool is_running)
{
    size_t count = 0;
    while (running_task(count) && running_task(count) != task)
        count++;
    if (is_running || running_task(count))
        while (count--)
            task_ends(true);
}

static void waits(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                  const void *code)
{
    if (endpoint == ompt_scope_end)
        end_tasks_above(task, true);
    const struct parallel_region *region = parallel ? parallel->ptr : NULL;
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup) {
        scope(OWN_SLOT(), endpoint,
              AT(kind == ompt_sync_region_taskwait ? CONSTRUCT_TASKWAIT : CONSTRUCT_TASKGROUP, code), ROLE_TASK_WAIT);
    } else if (is_closing_barrier(kind, region, code)) {
        if (endpoint == ompt_scope_begin && region)
            member_enters_closing_barrier(&region->team);
    } else if (kind != ompt_sync_region_reduction) {
        if (endpoint == ompt_scope_begin && has_cancelled_work) {
            has_cancelled_work = false;
            construct_ends(OWN_SLOT(), ROLE_LOOP);
            construct_ends(OWN_SLOT(), ROLE_SECTIONS);
        }
        enum construct barrier = kind == ompt_sync_region_barrier_explicit ? CONSTRUCT_BARRIER
                                 : kind == ompt_sync_region_barrier        ? CONSTRUCT_ANY_BARRIER
                                                                           : CONSTRUCT_IMPLICIT_BARRIER;
        scope(OWN_SLOT(), endpoint, AT(barrier, code || !region ? code : region->code), ROLE_BARRIER);
    }
}

static void works(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                  uint64_t count, const void *code)
{
    (void)parallel, (void)task, (void)count;
    const uintptr_t *slot = OWN_SLOT();
    if (kind == ompt_work_single_executor || kind == ompt_work_single_other) {
        scope(slot, endpoint, AT(CONSTRUCT_SINGLE, code), ROLE_SINGLE);
        if (kind == ompt_work_single_executor && endpoint == ompt_scope_begin)
            construct_begins(slot, AT(CONSTRUCT_SINGLE_BLOCK, code));
    } else if (kind == ompt_work_sections) {
        scope(slot, endpoint, AT(CONSTRUCT_SECTIONS, code), ROLE_SECTIONS);
    } else if (kind == ompt_work_workshare) {
        scope(slot, endpoint, AT(CONSTRUCT_WORKSHARE, code), ROLE_WORKSHARE);
    } else if (kind == ompt_work_taskloop) {
        scope(slot, endpoint, AT(CONSTRUCT_TASKLOOP, code), ROLE_TASK_CREATE);
    } else if (kind != ompt_work_distribute) {
        scope(slot, endpoint, AT(CONSTRUCT_FOR_OR_DO, code), ROLE_LOOP);
    }
}

static void cancels(ompt_data_t *task, int flags, const void *code)
{
    (void)task, (void)code;
    has_cancelled_work |= (flags & (ompt_cancel_loop | ompt_cancel_sections)) != 0;
}

static void masks(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, const void *code)
{
    (void)parallel, (void)task;
    if (!leads_helper_threads)
        scope(OWN_SLOT(), endpoint, AT(CONSTRUCT_MASTER, code), ROLE_MASTER);
}

static void asks_for_mutex(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t lock,
                           const void *code)
{
    (void)hint, (void)implementation, (void)lock;
    if (kind == ompt_mutex_critical)
        construct_begins(OWN_SLOT(), AT(CONSTRUCT_CRITICAL, code));
    else if (kind == ompt_mutex_ordered)
        construct_begins(OWN_SLOT(), AT(CONSTRUCT_ORDERED, code));
    else if (kind == ompt_mutex_atomic)
        construct_begins(OWN_SLOT(), AT(CONSTRUCT_ATOMIC, code));
    else
        lock_call_began_at = lock_call_begins(OWN_SLOT());
}

static void gets_mutex(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    static const enum construct functions[] = {[ompt_mutex_lock] = CONSTRUCT_SET_LOCK,
                                               [ompt_mutex_test_lock] = CONSTRUCT_TEST_LOCK,
                                               [ompt_mutex_nest_lock] = CONSTRUCT_SET_NEST_LOCK,
                                               [ompt_mutex_test_nest_lock] = CONSTRUCT_TEST_NEST_LOCK};
    if (kind == ompt_mutex_critical)
        block_begins(OWN_SLOT(), AT(CONSTRUCT_CRITICAL_BLOCK, code), lock);
    else if (kind == ompt_mutex_ordered)
        block_begins(OWN_SLOT(), AT(CONSTRUCT_ORDERED_BLOCK, code), 0);
    else if (kind < COUNT_OF(functions))
        lock_function_called(OWN_SLOT(), functions[kind], lock, LOCK_ACQUIRED, lock_call_began_at);
}

static void releases_mutex(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    (void)code;
    if (kind == ompt_mutex_critical)
        block_ends(OWN_SLOT(), ROLE_CRITICAL_SBLOCK, ROLE_CRITICAL, lock);
    else if (kind == ompt_mutex_ordered)
        block_ends(OWN_SLOT(), ROLE_ORDERED_SBLOCK, ROLE_ORDERED, 0);
    else if (kind == ompt_mutex_atomic)
        construct_ends(OWN_SLOT(), ROLE_ATOMIC);
    else
        lock_function_called(OWN_SLOT(), kind == ompt_mutex_lock ? CONSTRUCT_UNSET_LOCK : CONSTRUCT_UNSET_NEST_LOCK,
                             lock, LOCK_RELEASED, 0);
}

/* For all levels but the outermost. */
static void nests_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t lock, const void *code)
{
    if (endpoint == ompt_scope_begin)
        gets_mutex(ompt_mutex_nest_lock, lock, code);
    else
        releases_mutex(ompt_mutex_nest_lock, lock, code);
}

static void makes_lock(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t lock, const void *code)
{
    (void)hint, (void)implementation, (void)code;
    lock_function_called(OWN_SLOT(), kind == ompt_mutex_lock ? CONSTRUCT_INIT_LOCK : CONSTRUCT_INIT_NEST_LOCK, lock,
                         LOCK_UNCHANGED, 0);
}

static void destroys_lock(ompt_mutex_t kind, ompt_wait_id_t lock, const void *code)
{
    (void)code;
    lock_function_called(OWN_SLOT(), kind == ompt_mutex_lock ? CONSTRUCT_DESTROY_LOCK : CONSTRUCT_DESTROY_NEST_LOCK,
                         lock, LOCK_DESTROYED, 0);
}

static void creates_task(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *data, int flags,
                         int has_dependences, const void *code)
{
    (void)parent, (void)frame, (void)has_dependences;
    data->ptr = NULL;
    if (!(flags & ompt_task_explicit))
        return;
    struct explicit_task *task = data->ptr = reallocate(NULL, sizeof *task);
    *task = (struct explicit_task){{AT(CONSTRUCT_TASK, code)}};
    struct recorder *recorder = acquire_settled(OWN_SLOT());
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    bool is_entered = enter_construct(recorder, AT(CONSTRUCT_CREATE_TASK, code), time);
    task_created(recorder, &task->task, time);
    if (is_entered)
        leave_top_frame(recorder, time);
    recorder_release(recorder);
}

/* An untied task that goes on at once is suspended in favour of itself, and then resumed by itself.
 * By the time an untied task is reported as suspended, another thread may have finished it: its data are not read. */
static void schedules_task(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (prior != next)
        end_tasks_above(prior, status == ompt_task_switch || status == ompt_task_yield);
    if (status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach) {
        if (running_task(0) == prior)
            task_ends(true);
        free(prior->ptr);
        prior->ptr = NULL;
    } else if (next && (status == ompt_task_switch || status == ompt_task_yield)) {
        struct explicit_task *task = next->ptr;
        if (running_task(0) == prior && (!task || prior == next || running_task(1) == next)) {
            task_ends(false);
        } else if (task) {
            bool is_first_part = !task->has_begun;
            task->has_begun = true;
            task_begins(&task->task, next, is_first_part);
        }
    }
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *tool)
{
    (void)device, (void)tool;
    address_in_runtime = (uintptr_t)look_up;
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
#define REGISTER(event, type, function) \
    set(ompt_callback_##event, (ompt_callback_t)(ompt_callback_##type##_t){function})
    REGISTER(parallel_begin, parallel_begin, parallel_begins);
    REGISTER(parallel_end, parallel_end, parallel_ends);
    REGISTER(implicit_task, implicit_task, implicit_task);
    REGISTER(sync_region_wait, sync_region, waits);
    REGISTER(work, work, works);
    REGISTER(cancel, cancel, cancels);
    REGISTER(masked, masked, masks);
    REGISTER(mutex_acquire, mutex_acquire, asks_for_mutex);
    REGISTER(mutex_acquired, mutex, gets_mutex);
    REGISTER(mutex_released, mutex, releases_mutex);
    REGISTER(nest_lock, nest_lock, nests_lock);
    REGISTER(lock_init, mutex_acquire, makes_lock);
    REGISTER(lock_destroy, mutex, destroys_lock);
    REGISTER(task_create, task_create, creates_task);
    REGISTER(task_schedule, task_schedule, schedules_task);
    return true;
}

static void finalize(ompt_data_t *tool)
{
    (void)tool;
}

EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialize, finalize};
    measurement_start(0, NULL, NULL);
    return process.mode & (MODE_PROFILE | MODE_TRACE | MODE_OBSERVED) ? &tool : NULL;
}
