/* Code that is told of every enter and leave, such as counters and plug-ins. While there is any, MODE_OBSERVED takes
 * events off the fast path. */
#pragma once

#include "runtime/core/recorder.h"

enum observed_stage {
    STAGE_BEGUN,    /* the main thread's recorder exists */
    STAGE_JOINED,   /* the process knows its rank */
    STAGE_PAUSED,   /* the program has switched recording off */
    STAGE_RESUMED,  /* and on again */
    STAGE_STOPPING, /* at a regular end, while locations can still be added */
    STAGE_STOPPED,  /* all frames have been left, and the other ranks are stopping too */
};

struct observer {
    /* Reads its settings. Returns the bits of enum recording_mode that it needs; none if it has nothing to do. */
    unsigned (*start)(void);
    /* With the recorder acquired, before its frames change and before the event's own record. */
    void (*event)(struct recorder *recorder, const struct node *node, bool enters, uint64_t time);
    /* What it calls is not recorded. */
    void (*stage)(enum observed_stage stage, struct recorder *own);
};

/* In the order in which they are told. */
extern const struct observer counter_observer, substrate_observer;

/* Returns the bits of enum recording_mode that they need. */
unsigned observers_start(void);

void observe_event(struct recorder *recorder, const struct node *node, bool enters, uint64_t time)
    RUNTIME_API(observe_event);
void observe_stage(enum observed_stage stage);

/* For substrate plug-ins, with MODE_FORWARDED and the recorder acquired. */
void forward_record(struct recorder *recorder, uint64_t time, enum record record, const uint64_t *fields)
    RUNTIME_API(forward_record);
void forward_metric(struct recorder *recorder, uint64_t time, uint32_t metric, enum value_type type, union value value);
void forward_rewind(struct recorder *recorder, const struct measured_region *region, bool enters, bool discards);

/* A block without an address stands for none. The sums are those afterwards. */
struct allocation;
void forward_memory_change(struct recorder *recorder, uint64_t time, const struct allocation *released,
                           const struct allocation *added, uint64_t held_of_kind, uint64_t held_by_process);

/* What the plug-ins keep with a block, until its release is forwarded. NULL if none cares, or memory has run out. */
void **new_block_data(void);
