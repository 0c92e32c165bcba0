#include "runtime/core/recorder.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "machine/conventions.h"
#include "runtime/core/budget.h"
#include "runtime/core/events.h"
#include "runtime/core/output/watcher.h"
#include "runtime/core/process.h"
#include "runtime/core/program/signals.h"
#include "runtime/core/spin_lock.h"

enum { FIRST_FRAME_COUNT = 64, PAUSE_NS = 200000, PAUSES_TO_STOP = 100000, PAUSES_TO_HOLD = 2000 };

/* From this many on, a new thread takes over the location of one that has ended. */
enum { LOCATIONS_BEFORE_REUSE = 256 };

enum { ROOM_FOR_NEW_RECORDER = sizeof(struct recorder) + FIRST_FRAME_COUNT * sizeof(struct frame) + 1024 };

static struct recorder unborn = {RECORDER_UNBORN};
struct recorder closed_recorder = {RECORDER_CLOSED};
_Thread_local struct recorder *current_recorder = &unborn;

struct chain all_recorders;
const uintptr_t *lasting_slot;

static struct node *program_node;
static atomic_bool is_recording, are_paused, are_held, hold_is_shown;
static struct spin_lock idle_lock;
static struct recorder *idle_recorders;
static pthread_key_t thread_end_key;
static atomic_uintptr_t replaced_code_begin = UINTPTR_MAX, replaced_code_end;

/* Mapping memory is most of what a short thread costs, so it gets what the last one to end has not used. */
static void inherit_memory(struct arena *arena, void **signal_stack)
{
    spin_lock(&idle_lock);
    if (idle_recorders) {
        if (idle_recorders->arena.left >= ROOM_FOR_NEW_RECORDER)
            *arena = (struct arena){.next = idle_recorders->arena.next, .left = idle_recorders->arena.left};
        *signal_stack = idle_recorders->signal_stack;
        idle_recorders->arena.left = 0;
        idle_recorders->signal_stack = NULL;
    }
    spin_unlock(&idle_lock);
}

/* The number NO_ID stands for the location's id. */
static struct recorder *create_recorder(const char *role, uint32_t number)
{
    struct arena arena = {0};
    void *signal_stack = NULL;
    inherit_memory(&arena, &signal_stack);
    struct recorder *recorder = arena_allocate(&arena, sizeof *recorder);
    struct frame *frames = arena_allocate(&arena, FIRST_FRAME_COUNT * sizeof *frames);
    if (!recorder || !frames || (process.settings.tracing && !trace_open(&recorder->trace)))
        return NULL;
    recorder->state = RECORDER_BUSY;
    recorder->contingent = recorder->link.id = NO_ID;
    recorder->mode = process.mode;
    recorder->top = recorder->frames = frames;
    recorder->last_frame = frames + FIRST_FRAME_COUNT - 1;
    recorder->arena = arena;
    recorder->signal_stack = signal_stack;

    /* The arena's block has room for it. */
    frames[0] = (struct frame){new_root_node(recorder, program_node), lasting_slot, *lasting_slot, clock_now()};
    /* A checkpoint that is under way reads it as soon as it is in the chain. */
    do {
        uint32_t id = recorder->trace.location = frames[0].node->location =
            chain_propose(&all_recorders, &recorder->link);
        snprintf(recorder->name, sizeof recorder->name, "%s thread %u", role, number == NO_ID ? id : number);
    } while (!chain_try_to_add(&all_recorders, &recorder->link));
    return recorder;
}

void recorder_end_thread(struct recorder *recorder, uint64_t time)
{
    if (!process.has_gaps && !process.ends_on_request)
        warn_of_open_regions_above(recorder, recorder->frames, "was never ended, and ends with its thread");
    leave_frames_above(recorder, recorder->frames, time);
    if (recorder->contingent != NO_ID)
        TRACE(recorder, time, THREAD_END, recorder->contingent, recorder->thread_sequence);
    recorder->contingent = NO_ID;
}

/* The program's own destructors for thread-specific data run in the same rounds, so we wait for the last. */
static void end_thread(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(thread_end_key, (char *)round + 1);
        return;
    }
    if (gettid() == getpid())
        watcher_note_main_exit();
    /* It may have been cancelled within a hook. */
    if (state_of(current_recorder) == RECORDER_BUSY)
        recorder_release(current_recorder);
    struct recorder *recorder = recorder_acquire();
    current_recorder = &closed_recorder;
    if (!recorder)
        return;
    recorder_end_thread(recorder, recorder_now(recorder));
    recorder_release(recorder);
    if (recorder->link.id == 0)
        return;
    spin_lock(&idle_lock);
    recorder->next_idle = idle_recorders;
    idle_recorders = recorder;
    spin_unlock(&idle_lock);
}

bool recorders_start(void)
{
    /* These bytes lie above the main thread's stack, and never change. That stack is the highest, except in emulators.
     */
    uintptr_t random_bytes = (getauxval(AT_RANDOM) + sizeof(uintptr_t) - 1) & -sizeof(uintptr_t);
    lasting_slot = (const uintptr_t *)(random_bytes | IGNORED_ADDRESS_BITS);
    struct recorder *recorder =
        pthread_key_create(&thread_end_key, end_thread) == 0 ? create_recorder("Master", 0) : NULL;
    if (!recorder)
        return false;
    snprintf(recorder->name, sizeof recorder->name, "Master thread");
    program_node = recorder->frames[0].node;
    pthread_setspecific(thread_end_key, (void *)1);
    current_recorder = recorder;
    recorder_release(recorder);
    is_recording = true;
    return true;
}

struct recorder *new_recorder(const char *role, uint32_t number)
{
    if (!is_recording)
        return NULL;
    struct recorder *recorder = create_recorder(role, number);
    if (!recorder) {
        warn_of_missing_memory();
        return NULL;
    }
    /* recorders_pause and recorders_stop may have missed it. */
    atomic_fetch_or(&recorder->detours, (are_paused ? DETOUR_PAUSE : 0) | (are_held ? DETOUR_HOLD : 0));
    set_state(recorder, is_recording ? RECORDER_FREE : RECORDER_CLOSED);
    return recorder;
}

static struct recorder *take_idle_recorder(void)
{
    if (atomic_load(&all_recorders.newest)->id + 1 < LOCATIONS_BEFORE_REUSE)
        return NULL;
    spin_lock(&idle_lock);
    struct recorder *recorder = idle_recorders;
    if (recorder) {
        idle_recorders = recorder->next_idle;
        process.has_reused_locations = true;
    }
    spin_unlock(&idle_lock);
    return recorder;
}

struct recorder *recorder_begin_thread(const char *role)
{
    if (!is_recording)
        return NULL;
    current_recorder = &closed_recorder; /* a signal handler must not begin the thread a second time */
    struct recorder *recorder = take_idle_recorder();
    if (!recorder && !(recorder = new_recorder(role, NO_ID)))
        return NULL;
    pthread_setspecific(thread_end_key, (void *)1);
    current_recorder = recorder;
    use_signal_stack(recorder);
    /* During a pause the thread gets no recorder yet, but needs its place for later. */
    struct recorder *acquired = recorder_acquire();
    if (acquired || state_of(recorder) == RECORDER_PAUSED)
        enter_context(recorder, context_node(recorder, builtin_regions.threads));
    return acquired;
}

/* Not a cancellation point, unlike the C library's. */
static void pause_briefly(void)
{
    int saved_errno = errno;
    syscall(SYS_nanosleep, &(struct timespec){0, PAUSE_NS}, NULL);
    errno = saved_errno;
}

/* Returns when the wait began, or 0 if there was none. */
static uint64_t wait_while_held(struct recorder *recorder)
{
    uint64_t began_at = 0;
    while (detours_of(recorder) & DETOUR_HOLD) {
        atomic_fetch_and(&recorder->detours, ~DETOUR_HOLD);
        if (!are_held)
            continue;
        began_at = began_at ? began_at : recorder_now(recorder);
        atomic_fetch_or(&recorder->detours, DETOUR_HOLD);
        recorder_release(recorder);
        while (are_held)
            pause_briefly();
        recorder->state = RECORDER_BUSY;
    }
    return began_at;
}

static struct recorder *refuse(struct recorder *recorder)
{
    if (detours_of(recorder) & DETOUR_SIGNAL)
        deliver_deferred_signals(recorder);
    return NULL;
}

static bool is_replaced(const struct child_slot *slot)
{
    return slot->key >= replaced_code_begin && slot->key < replaced_code_end;
}

static bool is_condemned(const struct child_slot *slot)
{
    return entry_node(slot->entry) && is_on_its_way_out(entry_node(slot->entry)->region);
}

struct recorder *recorder_acquire_slowly(void)
{
    struct recorder *recorder = current_recorder;
    if (state_of(recorder) == RECORDER_UNBORN)
        return recorder_begin_thread("Orphan");
    if (state_of(recorder) != RECORDER_FREE)
        return NULL;
    set_state(recorder, RECORDER_BUSY);
    uint64_t held_since = wait_while_held(recorder);
    if (detours_of(recorder) & DETOUR_STOP) {
        set_state(recorder, RECORDER_CLOSED);
        return refuse(recorder);
    }
    if (held_since && hold_is_shown)
        record_overhead(recorder, held_since);
    else if (held_since)
        recorder->overhead_ticks += recorder_now(recorder) - held_since;
    if (detours_of(recorder) & DETOUR_PAUSE) {
        atomic_fetch_and(&recorder->detours, ~DETOUR_PAUSE);
        /* In this order, either we see that the pause is over or whoever ends it sees us paused. */
        recorder->state = RECORDER_PAUSED;
        if (are_paused)
            return refuse(recorder);
        set_state(recorder, RECORDER_BUSY);
    }
    if (detours_of(recorder) & DETOUR_FORGET_CODE) {
        atomic_fetch_and(&recorder->detours, ~DETOUR_FORGET_CODE);
        forget_keys(recorder, is_replaced);
    }
    if (detours_of(recorder) & DETOUR_FORGET_CONDEMNED) {
        atomic_fetch_and(&recorder->detours, ~DETOUR_FORGET_CONDEMNED);
        forget_keys(recorder, is_condemned);
    }
    return recorder;
}

struct recorder *recorder_try_to_acquire(void)
{
    struct recorder *recorder = current_recorder;
    if (state_of(recorder) != RECORDER_FREE)
        return NULL;
    /* With a fence, so that either we see a hold or whoever begins it sees us busy. */
    recorder->state = RECORDER_BUSY;
    if (is_recording && !are_held && !are_paused)
        return recorder;
    set_state(recorder, RECORDER_FREE);
    return NULL;
}

/* False if a thread is still in the runtime after that many pauses. */
static bool divert_all(enum detour detour, int most_pauses)
{
    bool has_other_threads = false;
    for_each_linked (struct recorder, recorder, &all_recorders) {
        atomic_fetch_or(&recorder->detours, detour);
        has_other_threads |= recorder != current_recorder;
    }
    /* A hook has no fence between going busy and looking for detours. The pause lets such a store become visible. */
    if (has_other_threads)
        pause_briefly();
    int pauses = 0;
    for_each_linked (struct recorder, recorder, &all_recorders)
        while (recorder != current_recorder && atomic_load(&recorder->state) == RECORDER_BUSY && pauses++ < most_pauses)
            pause_briefly();
    return pauses <= most_pauses;
}

void recorders_stop(void)
{
    is_recording = false;
    divert_all(DETOUR_STOP, PAUSES_TO_STOP);
    current_recorder = &closed_recorder;
}

bool recorders_hold(bool is_shown)
{
    hold_is_shown = is_shown;
    are_held = true;
    return divert_all(DETOUR_HOLD, PAUSES_TO_HOLD);
}

void recorders_go_on(void)
{
    are_held = false;
}

void recorders_pause(bool is_paused)
{
    are_paused = is_paused;
    for_each_linked (struct recorder, recorder, &all_recorders) {
        if (is_paused)
            atomic_fetch_or(&recorder->detours, DETOUR_PAUSE);
        else
            atomic_compare_exchange_strong(&recorder->state, &(uint8_t){RECORDER_PAUSED}, RECORDER_FREE);
    }
}

bool recorders_are_paused(void)
{
    return are_paused;
}

void recorders_abandon(void)
{
    is_recording = false;
    current_recorder = &closed_recorder;
}

void recorders_forget_code(uintptr_t begin, uintptr_t end)
{
    if (begin < replaced_code_begin)
        replaced_code_begin = begin;
    if (end > replaced_code_end)
        replaced_code_end = end;
    for_each_linked (struct recorder, recorder, &all_recorders)
        atomic_fetch_or(&recorder->detours, DETOUR_FORGET_CODE);
}

void recorders_forget_condemned(void)
{
    for_each_linked (struct recorder, recorder, &all_recorders)
        atomic_fetch_or(&recorder->detours, DETOUR_FORGET_CONDEMNED);
}

void recorder_note_unwinding(void)
{
    note_jump_out_of_handler();
    struct recorder *recorder = current_recorder;
    if (state_of(recorder) != RECORDER_FREE && state_of(recorder) != RECORDER_BUSY)
        return;
    if (!(detours_of(recorder) & DETOUR_UNWOUND))
        recorder->unwound_at = recorder_now(recorder);
    atomic_fetch_or(&recorder->detours, DETOUR_UNWOUND);
    /* A signal handler that jumps out of a hook leaves it busy. */
    recorder_release(recorder);
}
