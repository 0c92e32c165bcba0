#include "runtime/adapters/unwinding/sampling/onlooker.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/adapters/unwinding/naming.h"
#include "runtime/adapters/unwinding/sampling/threads.h"
#include "runtime/core/measurement.h"
#include "runtime/core/shelter.h"
#include "runtime/core/unwinding.h"

/* With many threads it looks less often, so that looking takes at most this part of a core. */
enum { PAUSE_PER_LOOK = 100 };

/* Likewise once it has long found all threads running, since it then takes the core from one of them. */
enum { LOOKS_BEFORE_RESTING = 200, PERIODS_OF_REST = 4 };

enum { LONGEST_STATE = 256 };

static pthread_t onlooker;
static sem_t stop_request;
static atomic_bool is_running;
static uint64_t period;

/* Its own. */
static bool has_own_descriptors;
static struct arena arena;
static uint64_t looks_in_vain;

/* The kernel's line has the system call and its arguments, the stack pointer and the program counter; or "running". */
static bool read_state(struct sampled_thread *thread, char state[LONGEST_STATE])
{
    if (thread->state_file < 0) {
        snprintf(state, LONGEST_STATE, "/proc/self/task/%d/syscall", thread->id);
        thread->state_file = open(state, O_RDONLY | O_CLOEXEC);
    }
    ssize_t length = pread(thread->state_file, state, LONGEST_STATE - 1, 0);
    state[length > 0 ? length : 0] = '\0';
    if (!has_own_descriptors && thread->state_file >= 0) {
        close(thread->state_file);
        thread->state_file = -1;
    }
    return strchr(state, ' ') != NULL;
}

static struct registers registers_in(const char *state)
{
    const char *pc = strrchr(state, ' '), *sp = memrchr(state, ' ', (size_t)(pc - state));
    return (struct registers){strtoul(pc, NULL, 16), sp ? strtoul(sp, NULL, 16) : 0, .lacks_bp = true};
}

static __attribute__((no_sanitize("thread"))) struct recorder *recorder_of(const struct sampled_thread *thread)
{
    return __atomic_load_n(thread->recorder, __ATOMIC_ACQUIRE);
}

static void look_at(struct sampled_thread *thread, uint64_t span)
{
    static struct step steps[DEEPEST_STACK];
    struct recorder *recorder = recorder_of(thread);
    struct unwinding *unwinding = recorder->unwinding;
    uint64_t time = clock_now();
    char state[LONGEST_STATE], later_state[LONGEST_STATE];
    if (!unwinding || recorders_are_paused() || state_of(recorder) != RECORDER_FREE || !read_state(thread, state))
        return;
    looks_in_vain = 0;
    struct registers registers = registers_in(state);
    if (registers.sp < thread->stack.low || registers.sp >= thread->stack.high)
        return;
    /* The thread may wake and change its stack, so only what is in use now can be trusted to stay readable. */
    struct walk walk = {&arena, {registers.sp, thread->stack.high}, UINTPTR_MAX, true, steps};
    walk_stack(&walk, registers);
    if (read_state(thread, later_state) && strcmp(state, later_state) == 0)
        add_sample(unwinding, &walk, time, span);
}

static void look_at_all(uint64_t span)
{
    spin_lock(&sampled_threads_lock);
    for (struct sampled_thread **link = &sampled_threads, *thread; (thread = *link);) {
        if (thread->recorder) {
            look_at(thread, span);
            link = &thread->next;
            continue;
        }
        *link = thread->next;
        if (thread->state_file >= 0)
            close(thread->state_file);
        free(thread);
    }
    spin_unlock(&sampled_threads_lock);
}

/* False when it is to stop. */
static bool pause_until(uint64_t nanoseconds)
{
    struct timespec deadline = {(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                                (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
    return sem_clockwait(&stop_request, CLOCK_MONOTONIC, &deadline) != 0 && !measurement_is_over();
}

static void *look_on(void *unused)
{
    current_recorder = &closed_recorder;
    /* The program may close descriptors that it does not know, or count on getting the lowest one. */
    has_own_descriptors = syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0;
    uint64_t last_look = clock_now(), usual_cost = 0, pause = period;
    for (uint64_t used = read_nanoseconds(CLOCK_THREAD_CPUTIME_ID); pause_until(read_system_clock() + pause);) {
        uint64_t now = clock_now();
        look_at_all(now - last_look);
        last_look = now;
        uint64_t cost = read_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - used;
        sampling_overhead += cost;
        usual_cost = (7 * usual_cost + cost) / 8;
        pause = ++looks_in_vain > LOOKS_BEFORE_RESTING ? PERIODS_OF_REST * period : period;
        pause = usual_cost * PAUSE_PER_LOOK > pause ? usual_cost * PAUSE_PER_LOOK : pause;
        used = name_all_sites() ? read_nanoseconds(CLOCK_THREAD_CPUTIME_ID) : used + cost;
    }
    if (atomic_exchange(&is_running, false))
        pthread_detach(pthread_self());
    return unused;
}

bool onlooker_start(uint64_t period_in_nanoseconds)
{
    period = period_in_nanoseconds;
    struct shelter shelter;
    shelter_enter(&shelter);
    is_running = sem_init(&stop_request, false, 0) == 0 && pthread_create(&onlooker, NULL, look_on, NULL) == 0;
    shelter_leave(&shelter);
    if (is_running)
        pthread_setname_np(onlooker, "partitur");
    return is_running;
}

void onlooker_stop(void)
{
    if (!atomic_exchange(&is_running, false))
        return;
    sem_post(&stop_request);
    pthread_join(onlooker, NULL);
}
