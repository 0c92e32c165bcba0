/* The replay of one location, shared by the files that handle its events. */
#pragma once

#include "analysis/details.h"
#include "analysis/replay/replay.h"
#include "format/otf2/decoder.h"

enum frame_type {
    FRAME_REGION,
    FRAME_CALL,       /* a region whose visit opened a call */
    FRAME_TEAM_ROOT,  /* a parallel region, which is stretched from the fork to the join */
    FRAME_OFF,        /* recording is off */
    FIRST_BASE_FRAME, /* no Leave reaches below the following */
    FRAME_BASE = FIRST_BASE_FRAME,
    FRAME_TASK,
};

struct frame {
    uint32_t path;
    uint32_t region;  /* as the events name it */
    uint32_t context; /* NO_ID unless it came from unwinding */
    uint8_t type;
    bool is_idle; /* its own time is not the program's, like a worker's between parallel regions */
};

struct path_progress {
    uint64_t visits;
    uint32_t slice; /* its latest */
    uint8_t kind;
};

struct open_team {
    uint32_t membership;
    size_t depth;       /* of the stack when it began */
    size_t task_depth;  /* the number of tasks that were running then */
    uint64_t fork_time; /* on the master's clock */
    uint64_t join_time; /* NEVER on the master, which will see the event */
    uint32_t fork_path;
};

struct running_task {
    uint64_t id;
    uint32_t team;
    size_t depth;  /* of its FRAME_TASK */
    uint32_t stub; /* the path that shows where it ran, or NO_ID */
};

/* A request that was completed by another thread than the one that started it, or by none. */
struct loose_end {
    uint64_t request, time;
    uint32_t location, index;
    uint8_t type;
    bool is_start;
};

enum request_type { REQUEST_SEND = SENDS, REQUEST_RECEIVE = RECEIVES, REQUEST_COLLECTIVE, REQUEST_CANCELLED };

struct replay {
    struct worker *worker;
    struct analysis *analysis;
    struct timeline *timeline;
    const struct teams *teams;
    struct decoder decoder;

    struct frame *frames, *top; /* a growable array, and its last element */
    struct path_progress *progress;
    struct id_map children; /* by parent and the region's id in the file */
    uint64_t now;           /* the slices account for the time until then */
    uint32_t first_open_slice;
    bool has_pending_work; /* the next Enter or Leave must first see to a flush, a fork, a join or a step */
    uint64_t time_limit;   /* 0 before the first event */
    struct progress_bar *progress_bar;

    struct {
        uint32_t id;               /* NO_ID if none is open */
        uint64_t started;          /* its Enter, or its last event that comes before the real operation */
        uint64_t collective_begin; /* NEVER without one */
        uint32_t created_communicator;
        bool has_events, has_collective, ends_with_collective, is_inner_barrier;
    } call;
    struct {
        bool is_running; /* the latest call is a run of polls that have all failed */
        uint64_t enter;
    } polling;
    uint64_t flush_start, flush_stop; /* the second is 0 unless one is pending */

    struct id_map requests, links, channels;
    struct loose_end *loose_ends;
    struct window_call latest_window_call;

    struct {
        uint64_t idle_since;                 /* on a stream */
        uint32_t outermost_call, first_part; /* among the device calls; the second is that of the innermost */
    } device;

    struct open_team *open_teams;
    struct id_map membership_of_communicator, fork_paths;
    struct {
        enum { TEAM_STEADY, TEAM_FORKED, TEAM_STARTING, TEAM_JOINING } phase;
        uint64_t fork_time;
    } team;
    struct event held_event; /* a team's beginning, while its master has not been replayed that far */
    bool is_held, stops_waiting;

    struct running_task *tasks;
    struct suspended_task {
        uint64_t id;
        uint32_t team;
        struct frame *frames;
    } * suspended_tasks;
    struct id_map suspended_by_id;
    uint64_t task_resumed;

    struct id_map counter_rows;
    uint64_t *readings; /* the latest of each row's counter */
    uint32_t *context_chain;

    struct {
        uint64_t next_time; /* NEVER if no details are kept */
        uint64_t interval;
    } marking;
    struct step *steps;
    uint64_t step_limit; /* 0 unless steps are recorded */

    /* For replaying a part again. */
    const struct details *original;
    size_t known_fork_count;
    uint64_t event_limit;
};

static inline void omit(struct replay *replay, enum omission omission)
{
    replay->worker->omissions[omission]++;
}

/* replay.c; the caller frees `steps` and `loose_ends`. */
struct replay *open_replay(struct worker *worker, struct timeline *timeline);
void finish_replay(struct replay *replay);
void free_replay(struct replay *replay);

/* revisit.c */
void start_details(struct replay *replay, bool keeps_steps);
void consider_mark(struct replay *replay, const struct event *event, uint64_t event_count);
void add_step(struct replay *replay, uint32_t path);

/* stack.c */
uint32_t child_path(struct replay *replay, uint32_t parent, uint32_t region);
/* The events of a function that the overhead budget has dropped are skipped, and it has NO_ID for a path. */
bool is_dropped(const struct replay *replay, uint32_t region_in_file);
uint32_t find_entered_path(struct replay *replay, uint32_t region_in_file);
void push_frame(struct replay *replay, struct frame frame);
void pop_frames(struct replay *replay, size_t depth);
void add_ticks_slowly(struct replay *replay, uint32_t path, uint64_t ticks);
void advance(struct replay *replay, uint64_t time);
void enter_path(struct replay *replay, uint64_t time, struct frame frame);
void leave_top(struct replay *replay, uint64_t time);
void leave_region(struct replay *replay, uint64_t time, uint32_t region_in_file);
void close_frames(struct replay *replay, size_t depth);
void on_flush(struct replay *replay, const struct event *event);
void on_recording_switch(struct replay *replay, const struct event *event);

/* calls.c */
void limit_records(struct replay *replay);
uint32_t open_call(struct replay *replay);
void close_call(struct replay *replay);
uint32_t instant_call(struct replay *replay, uint64_t time);
uint32_t call_of_event(struct replay *replay, uint64_t time);
void begin_call_region(struct replay *replay, enum region_kind kind);
void end_call_region(struct replay *replay, enum region_kind kind);

/* mpi_events.c */
void on_send(struct replay *replay, const struct event *event);
void on_receive(struct replay *replay, const struct event *event);
void on_request(struct replay *replay, const struct event *event);
void on_collective_begin(struct replay *replay, const struct event *event);
void on_collective_end(struct replay *replay, const struct event *event);
struct collective ended_collective(struct replay *replay, uint64_t time);
void end_mpi_call(struct replay *replay, enum region_kind kind);
void collect_loose_ends(struct replay *replay);

/* window_events.c */
void on_window_event(struct replay *replay, const struct event *event);
void end_window_flush(struct replay *replay);

/* device_events.c */
/* Where a region lies decides what it is: anything on a stream is a command, and a device call inside MPI is MPI's. */
enum region_kind kind_beside_devices(const struct analysis *analysis, const struct timeline *timeline, uint32_t parent,
                                     uint32_t region);
void begin_device_region(struct replay *replay, enum region_kind kind);
void end_device_region(struct replay *replay, enum region_kind kind);
void on_stream_access(struct replay *replay, const struct event *event);
/* Adds the gap after the last command, which ends now if it is still open. */
void finish_stream(struct replay *replay);

/* team_events.c */
void on_fork(struct replay *replay, const struct event *event);
bool on_team_begin(struct replay *replay, const struct event *event);
void on_team_end(struct replay *replay, const struct event *event);
bool start_team(struct replay *replay, uint64_t time, const struct frame *region);
void begin_join(struct replay *replay);
bool continues_join(struct replay *replay, const struct event *event);
void finish_join(struct replay *replay, uint64_t time);
void end_barrier(struct replay *replay);
void on_handover(struct replay *replay, const struct event *event);

/* task_events.c */
void on_task_switch(struct replay *replay, const struct event *event);
void on_task_complete(struct replay *replay, const struct event *event);
void name_task_stub(struct replay *replay, uint32_t path, bool is_new_visit);
void end_tasks(struct replay *replay, size_t task_depth);

/* sample_events.c */
void on_calling_context(struct replay *replay, const struct event *event);
void on_metric(struct replay *replay, const struct event *event);

/* events.c; false if the location is held up at a team's beginning. */
bool replay_events(struct replay *replay);

/* loose_ends.c; `ends` are those of all threads of one rank. */
void tie_loose_ends(struct worker *worker, struct loose_end *ends);

ALWAYS_INLINE void add_ticks(struct replay *replay, uint32_t path, uint64_t ticks)
{
    struct timeline *timeline = replay->timeline;
    uint32_t index = replay->progress[path].slice;
    if (index >= replay->first_open_slice) {
        uint64_t sum = timeline->slices[index].ticks + ticks;
        if (likely(sum < LONG_SLICE)) {
            timeline->slices[index].ticks = (uint32_t)sum;
            return;
        }
    } else if (likely(ticks < LONG_SLICE)) {
        replay->progress[path].slice = (uint32_t)arrlenu(timeline->slices);
        arrput(timeline->slices, ((struct slice){path, (uint32_t)ticks}));
        return;
    }
    add_ticks_slowly(replay, path, ticks);
}

/* Charges the time until `time` to the innermost frame. Time never runs backwards. */
ALWAYS_INLINE void spend_until(struct replay *replay, uint64_t time)
{
    if (likely(time > replay->now)) {
        if (likely(!replay->top->is_idle))
            add_ticks(replay, replay->top->path, time - replay->now);
        replay->now = time;
    }
}

ALWAYS_INLINE uint32_t entered_path(struct replay *replay, uint32_t region_in_file)
{
    uint32_t path = id_map_get(&replay->children, pair_key(replay->top->path, region_in_file));
    return likely(path != NO_ID) ? path : find_entered_path(replay, region_in_file);
}

static inline void cut_slices(struct replay *replay)
{
    replay->first_open_slice = (uint32_t)arrlenu(replay->timeline->slices);
}

static inline size_t stack_depth(const struct replay *replay)
{
    return arrlenu(replay->frames);
}
