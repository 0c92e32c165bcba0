/* A recorder holds all that one location records: its open calls, call tree and trace. One thread at a time owns it,
 * so recording needs no lock. */
#pragma once

#include "runtime/core/clock.h"
#include "runtime/core/nodes.h"
#include "runtime/core/trace_buffer.h"

enum recording_mode {
    MODE_PROFILE = 1,
    MODE_TRACE = 2,
    MODE_SYSTEM_CLOCK = 4,
    MODE_OBSERVED = 8,
    MODE_FORWARDED = 16, /* substrate plug-ins get what a trace would hold */
};

enum recorder_state {
    RECORDER_FREE,
    RECORDER_BUSY,   /* its thread is in the runtime; what interrupts that, or is called by it, is not recorded */
    RECORDER_PAUSED, /* the program has switched recording off */
    RECORDER_CLOSED, /* for good */
    RECORDER_UNBORN, /* stands in until the thread's first event */
};

/* Why the next event must leave the fast path. */
enum detour {
    DETOUR_STOP = 1,
    DETOUR_FORGET_CODE = 2,
    DETOUR_UNWOUND = 4,
    DETOUR_PAUSE = 8,
    DETOUR_HOLD = 16,
    DETOUR_SIGNAL = 32,
    DETOUR_FORGET_CONDEMNED = 64,
    DETOUR_UNWINDS = 128, /* never cleared; see unwinding.h */
};

/* An open call. Exceptions and longjmp end calls without telling: a frame is dead once the stack is above its slot, or
 * the slot no longer holds its return address. */
struct frame {
    struct node *node;
    const uintptr_t *slot;
    uintptr_t return_address; /* in an unwound frame, whose slot is the lasting one: the function's real slot */
    uint64_t entered;
};

/* The MPI adapter's note on the call of `node`: the message or the requests that it waits for. */
struct blocking_call {
    const struct node *node;
    const void *requests;
    uintptr_t comm;
    int peer, tag;
};

/* A device, or one context on it. Its streams have recorders that no thread owns. */
struct accelerator {
    struct link link;
    char name[32];
};

struct recorder {
    _Atomic uint8_t state;   /* only the owner writes it, except to end a pause */
    _Atomic uint8_t detours; /* anyone sets them, and the owner clears them */
    uint8_t mode;
    bool has_polled_in_vain; /* its last MPI call was a poll that completed nothing */
    struct frame *top, *last_frame;
    struct trace_buffer trace;

    struct frame *frames; /* the first is the program's */
    size_t floor;         /* while a coroutine runs, the number of frames that are not its own; else 0 */
    uint64_t unwound_at;
    uint64_t last_event_at; /* of an enter or leave; the compiler's fast paths do not keep it */
    struct unwinding *unwinding;
    struct line_share **line_shares;
    void *signal_stack;
    struct child_table known_keys; /* leads to flat nodes */
    struct child_table stand_ins;  /* leads to context and continued nodes */
    struct arena arena;
    struct link link; /* its id is the location's index in the process */
    char name[32];

    struct membership *membership; /* the OpenMP adapter's */
    struct held_lock *held_locks;  /* growable array */
    uint32_t contingent;           /* NO_ID unless the trace has a ThreadBegin for the present thread */
    uint64_t thread_sequence;
    struct id_map user_ids;                  /* the user adapter's */
    struct rewind_point *rewind_points;      /* growable array */
    union value *counter_values;             /* at the last event */
    struct counting_thread *counting_thread; /* whose counters have run for the top frame since then, or NULL */
    struct SCOREP_Location *substrate_location;
    bool holds_only_metrics;
    const struct accelerator *accelerator; /* NULL except for a stream */
    struct blocking_call blocking;
    struct poll_run *poll_run;
    uint64_t overhead_ticks; /* of the measurement's own work that is timed, but not recorded as a call */
    struct recorder *next_idle;
};

extern _Thread_local struct recorder *current_recorder RUNTIME_API(current_recorder)
    __attribute__((tls_model("initial-exec")));

extern struct chain all_recorders, all_accelerators;

/* The slot of a frame that outlasts the call that opens it, such as a critical section's. It lies above every stack,
 * so the frame never looks dead, and ends with the frame below it at the latest. */
extern const uintptr_t *lasting_slot RUNTIME_API(lasting_slot);

/* Creates the main thread's recorder. Until then, and after a failure, nothing is recorded. */
bool recorders_start(void);

/* A recorder that no thread owns yet, or NULL. Its location is named "<role> thread <number>"; NO_ID stands for its
 * index in the process. */
struct recorder *new_recorder(const char *role, uint32_t number) RUNTIME_API(new_recorder);

/* Gives the calling thread a recorder until it ends, and acquires it. NULL if nothing can be recorded. */
struct recorder *recorder_begin_thread(const char *role) RUNTIME_API(recorder_begin_thread);

/* For `current_recorder`, while a thread is to record nothing. */
extern struct recorder closed_recorder RUNTIME_API(closed_recorder);

/* Leaves all of a thread's frames, and ends it in the trace. */
void recorder_end_thread(struct recorder *recorder, uint64_t time);

/* Ends recording on all threads, and waits for those that are in the runtime. */
void recorders_stop(void);

/* Keeps all threads out of the runtime until recorders_go_on; if `is_shown`, those that this delays record it as a
 * call. False if one is still in it after half a second. */
bool recorders_hold(bool is_shown);
void recorders_go_on(void);

/* Makes all threads ignore their events, or record again. The caller's recorder must not be acquired. */
void recorders_pause(bool is_paused);
bool recorders_are_paused(void);

/* In the child of a fork, where the other threads no longer exist. */
void recorders_abandon(void);

/* Tells all threads that the code at these addresses has been replaced. */
void recorders_forget_code(uintptr_t begin, uintptr_t end);

/* Tells all threads that the budget has condemned functions. */
void recorders_forget_condemned(void);

/* Notes that the thread has caught an exception or is about to longjmp: frames that turn out dead have ended now. */
void recorder_note_unwinding(void);

/* The rare cases of recorder_acquire. */
struct recorder *recorder_acquire_slowly(void) RUNTIME_API(recorder_acquire_slowly);

/* For a signal handler that must not wait: the thread's recorder, unless anything stands in the way. */
struct recorder *recorder_try_to_acquire(void);

/* The fences order the state against signal handlers. Other threads read it only in recorders_stop. */
ALWAYS_INLINE void set_state(struct recorder *recorder, enum recorder_state state)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&recorder->state, state, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE enum recorder_state state_of(const struct recorder *recorder)
{
    return atomic_load_explicit(&recorder->state, memory_order_relaxed);
}

ALWAYS_INLINE unsigned detours_of(const struct recorder *recorder)
{
    return atomic_load_explicit(&recorder->detours, memory_order_relaxed);
}

/* The thread's recorder, to be released; NULL when this event is not to be recorded. */
ALWAYS_INLINE struct recorder *recorder_acquire(void)
{
    struct recorder *recorder = current_recorder;
    if (likely(state_of(recorder) == RECORDER_FREE)) {
        set_state(recorder, RECORDER_BUSY);
        if (likely(!detours_of(recorder)))
            return recorder;
        set_state(recorder, RECORDER_FREE);
    }
    return recorder_acquire_slowly();
}

/* In program/signals.c. */
void deliver_deferred_signals(struct recorder *recorder) RUNTIME_API(deliver_deferred_signals);

ALWAYS_INLINE void recorder_release(struct recorder *recorder)
{
    set_state(recorder, RECORDER_FREE);
    if (unlikely(detours_of(recorder) & DETOUR_SIGNAL))
        deliver_deferred_signals(recorder);
}

ALWAYS_INLINE uint64_t read_clock(unsigned mode)
{
    return unlikely(mode & MODE_SYSTEM_CLOCK) ? read_system_clock() : read_cycle_counter();
}

ALWAYS_INLINE uint64_t recorder_now(const struct recorder *recorder)
{
    return read_clock(recorder->mode);
}

/* A jump out of a coroutine leaves the floor behind, above the top. */
ALWAYS_INLINE bool is_in_coroutine(const struct recorder *recorder)
{
    return recorder->floor > 0 && recorder->frames + recorder->floor - 1 <= recorder->top;
}
