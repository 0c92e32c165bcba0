/* The samples that one recorder has got since its last event, and what it has learnt from earlier ones.
 *
 * The time between two events is a gap. When it ends, its samples share it, each by the time that it stands for, and
 * become frames. Most gaps that are shorter than the period get no sample. They take the last one from a gap between
 * the same two call paths, so that many short gaps add up to the right shares as well. */
#pragma once

#include "runtime/adapters/unwinding/known_stacks.h"
#include "runtime/core/spin_lock.h"

enum { MOST_SAMPLES = 1024, MOST_SAMPLED_STEPS = 16 * DEEPEST_STACK, REMEMBERED_GAPS = 2048 };

struct sample {
    uint64_t time, span; /* the second is the least time that it stands for */
    uint32_t first_step, step_count;
    bool is_cut;
};

/* Only the pages that are used cost memory. */
struct unwinding {
    /* Under the lock, which the sampling thread takes too. */
    struct spin_lock lock;
    _Atomic uint32_t sample_count;

    /* For the recorder's owner. */
    uint64_t event_count;
    uint64_t context; /* a hash of the last event's stack */
    const struct path_line *event_place;
    struct path sampled_path;
    struct node *last_call; /* whose line still has to get its time */
    uint64_t last_call_began_at;

    struct remembered_gap {
        uint64_t key;
        uint64_t shortest; /* of the gaps that may take its path */
        struct path path;
        uint32_t capacity;
    } gaps[REMEMBERED_GAPS];
    struct sample samples[MOST_SAMPLES];
    struct step sampled_steps[MOST_SAMPLED_STEPS];
    struct path_entry sampled_entries[LONGEST_PATH];
    struct known_stacks known;
};

/* Both in ticks. The period is 0 without sampling. */
extern uint64_t sampling_period, shortest_sampled_gap;

/* NULL when memory has run out. */
struct unwinding *create_unwinding(void);

/* On any thread, and in signal handlers. The sample is lost if it cannot be stored at once. */
void add_sample(struct unwinding *unwinding, const struct walk *walk, uint64_t time, uint64_t span);

/* The rest need the recorder acquired, or its thread held. */

/* `key` tells which kind of gap it is. An end of 0 stands for now. */
void record_gap(struct recorder *recorder, const struct footing *footing, uint64_t key, uint64_t end);

/* Async-signal-safe: records the samples of a gap that goes on, once all their sites have names. */
void record_samples_so_far(struct recorder *recorder);

void discard_samples(struct unwinding *unwinding);
