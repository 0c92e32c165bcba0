/* The communication and synchronisation of one location, as the replay leaves it for matching. Locations are indices
 * into the trace's definitions, and calls into a timeline. All arrays are growable arrays. */
#pragma once

#include "format/otf2/records.h"

enum direction { SENDS, RECEIVES };

/* Messages that agree in all of this match in order. */
struct channel {
    uint32_t peer; /* a leader */
    uint32_t communicator, tag;
};

/* Where an operation was completed, which may be on another thread than the one that started it. */
struct completion {
    uint32_t call; /* NO_ID if it never was */
    uint32_t location : 31;
    bool is_empty : 1; /* a message of no bytes */
};

/* One end of a message, kept in the order in which the operations were started. */
struct transfer {
    uint64_t time;    /* of the send event, or of the event that completes the receive */
    uint32_t channel; /* NO_ID if it was cancelled or stayed unknown */
    uint32_t call;
    struct completion completion;
};

/* Collectives match in order within one sequence of one communicator or window. */
enum sequence {
    SEQUENCE_BLOCKING,
    SEQUENCE_NONBLOCKING,
    SEQUENCE_CREATION,   /* of communicators from this one */
    SEQUENCE_DERIVATION, /* the same, but known only on members of the new one, which is in `root` */
    SEQUENCE_FOUNDING,   /* of this communicator */
    SEQUENCE_WINDOW,
    SEQUENCE_INIT,
    SEQUENCE_FINALIZE,
    SEQUENCE_UNKNOWN,
};

struct collective {
    uint64_t begin, end;
    uint32_t call;
    struct completion completion;
    uint32_t scope; /* the communicator or window */
    uint32_t root;
    uint32_t number, total; /* of the rank's collectives in this sequence */
    uint8_t sequence, operation;
    bool sends, receives;
};

enum window_action {
    WINDOW_ACCESS,
    WINDOW_FENCE,
    WINDOW_POST,
    WINDOW_WAIT,
    WINDOW_START,
    WINDOW_COMPLETE,
    WINDOW_LOCK_SHARED,
    WINDOW_LOCK_EXCLUSIVE,
    WINDOW_FLUSH,
    WINDOW_UNLOCK,
};

struct window_call {
    uint32_t call, window;
    uint32_t partner; /* a leader or NO_ID for all; a group from post to complete */
    enum window_action action;
};

/* One thread lets another go on: by releasing a lock, by creating it, or by ending. */
struct handover {
    uint64_t object, turn, time;
    uint32_t call, location;
    uint8_t metric; /* for the waiting of the one that takes over */
    bool is_taker;
    bool is_incidental; /* inside a call that has another purpose, so it shows no waiting */
};

/* One thread's part in one parallel region. */
struct team_visit {
    uint32_t fork_call, join_call; /* the second is NO_ID if the trace ends before it */
    uint32_t first_barrier;
    uint32_t fork_path;                /* the master's call path at the fork; NO_ID on a worker */
    bool starts_at_fork, ends_at_join; /* on the master: no other events came between the team's and these */
};

/* One thread's part in all parallel regions of one team. */
struct membership {
    uint32_t team;
    struct team_visit *visits;
    uint32_t *barriers; /* calls */
};

struct poll {
    uint64_t enter;
    uint32_t ticks, path; /* a longer one takes several entries */
};

/* Successive polls form one call, together with whatever the program does between them. */
struct polling {
    uint32_t call, end_slice;
    size_t first_poll, end_poll;
};

/* How a command's launch was found, from the surest way to the least. */
enum launch_link { LINK_BY_IDENTIFIER, LINK_BY_ORDER, LINK_BY_TIME, LINK_COUNT };

/* A kernel or copy on a stream. It runs from the end of one call there to the start of the next. */
struct command {
    uint64_t launch;                /* its identifier, or 0 */
    uint32_t gap;                   /* the call before it */
    uint32_t launcher, launch_call; /* the first is NO_ID if no launch is known */
    uint8_t link;
};

/* A call in which the host may launch commands or wait for them. */
struct device_call {
    uint64_t launch, awaited; /* identifiers, or 0 */
    uint32_t call;
    uint32_t stream;  /* NO_ID if it names none */
    uint8_t launches; /* by its name: KIND_KERNEL, KIND_COPY or KIND_PLAIN */
    bool may_wait;    /* likewise */
};

struct operations {
    struct channel *channels;
    struct transfer *transfers[2]; /* by direction */
    struct collective *collectives;
    struct window_call *window_calls;
    struct handover *handovers;
    struct membership *memberships;
    struct poll *polls;
    struct polling *pollings;
    struct command *commands;
    struct device_call *device_calls;
};
