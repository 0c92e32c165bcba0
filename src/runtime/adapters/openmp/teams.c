#include "runtime/adapters/openmp/teams.h"

#include <string.h>

#include "base/containers.h"
#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/program/signals.h"
#include "runtime/core/shelter.h"
#include "runtime/core/unwinding.h"

/* The places of all teams of up to some size. It is replaced by a larger copy, and old ones stay valid. */
struct roster {
    struct roster *older; /* keeps LeakSanitizer from failing the program */
    uint32_t size;
    struct place {
        struct membership *member;
        _Atomic uint32_t team_id; /* of the team that ends with this place */
    } places[];
};

enum { DESCRIPTION_BITS = 6 };

/* The workers of one master at one level of nesting. */
struct crew {
    _Atomic(struct roster *) roster;
    struct membership *master;
    struct link link;
    _Alignas(CACHE_LINE) char descriptions[1 << DESCRIPTION_BITS][CACHE_LINE];
};

static struct chain all_crews;
static _Thread_local struct recorder *waiting_recorder __attribute__((tls_model("initial-exec")));

static void *allocate_own_lines(size_t size)
{
    char *memory = allocate(1, size + 2 * CACHE_LINE);
    return memory + CACHE_LINE - (uintptr_t)memory % CACHE_LINE;
}

static struct membership *new_membership(struct recorder *recorder, uint32_t thread_number)
{
    struct membership *member = allocate_own_lines(sizeof *member);
    *member = (struct membership){recorder, .thread_number = thread_number, .team_id = NO_ID};
    return member;
}

struct membership *membership_of(struct recorder *recorder)
{
    if (unlikely(!recorder->membership))
        recorder->membership = new_membership(recorder, 0);
    return recorder->membership;
}

static void leave_region(struct membership *member, uint64_t time)
{
    struct recorder *recorder = member->recorder;
    /* A worker's counters have run on since the region ended. */
    if (member->thread_number > 0)
        recorder->counting_thread = NULL;
    leave_frames_above(recorder, recorder->frames + member->depth, time);
    if (member->team_id != NO_ID)
        TRACE(recorder, time, THREAD_TEAM_END, member->team_id);
    member->is_open = false;
}

static void end_finished_regions(void)
{
    for_each_linked (struct crew, crew, &all_crews) {
        const struct roster *roster = crew->roster;
        for (uint32_t number = 1; number < roster->size; number++) {
            struct membership *member = roster->places[number].member;
            if (member->is_open && member->ended_at > member->began_at)
                leave_region(member, member->ended_at);
        }
    }
}

/* Regions that are still running end now, the inner ones first. */
static void end_open_regions(uint64_t now)
{
    end_finished_regions();
    for_each_linked (struct crew, crew, &all_crews) {
        const struct roster *roster = crew->roster;
        for (uint32_t number = 1; number < roster->size; number++) {
            struct membership *member = roster->places[number].member;
            if (member->is_open)
                leave_region(member, now);
        }
        if (crew->master->is_open) {
            leave_region(crew->master, now);
            TRACE(crew->master->recorder, now, THREAD_JOIN, PARADIGM_OPENMP);
        }
    }
}

static struct crew *new_crew(struct recorder *recorder, struct membership *outer)
{
    static struct finisher finisher = {end_open_regions, end_finished_regions};
    measurement_add_finisher(&finisher);
    struct crew *crew = allocate_own_lines(sizeof *crew);
    struct roster *roster = allocate(1, sizeof *roster + sizeof *roster->places);
    crew->master = new_membership(recorder, 0);
    crew->master->outer = outer;
    roster->size = 1;
    roster->places[0] = (struct place){crew->master, NO_ID};
    crew->roster = roster;
    chain_add(&all_crews, &crew->link);
    return crew;
}

void team_fork(struct team *team, const uintptr_t *slot, uint32_t requested)
{
    team->crew = NULL;
    struct recorder *recorder = acquire_settled(slot);
    if (!recorder)
        return;
    struct membership *outer = membership_of(recorder);
    if (unlikely(!outer->inner_crew))
        outer->inner_crew = new_crew(recorder, outer);
    team->crew = outer->inner_crew;
    team->origin = recorder->top->node;
    TRACE(recorder, recorder_now(recorder), THREAD_FORK, PARADIGM_OPENMP, requested);
    recorder_release(recorder);
}

void *team_share(const struct team *team, const void *description, size_t size)
{
    uint32_t hash = (uint32_t)(team->region_key ^ (uintptr_t)team->origin) * 0x9e3779b1U;
    char *copy = team->crew->descriptions[hash >> (32 - DESCRIPTION_BITS)];
    /* By words, as they were just stored: a wider load would have to wait for the stores. */
    for (size_t at = 0; at < size; at += sizeof(uintptr_t))
        if (memcmp(copy + at, (const char *)description + at, sizeof(uintptr_t)) != 0)
            return memcpy(copy, description, size);
    return copy;
}

/* With the lock held. Locations are made in order of thread number. */
static struct roster *grow_roster(struct crew *crew, uint32_t size)
{
    struct roster *old = crew->roster;
    if (old->size >= size)
        return old;
    struct roster *roster = allocate(1, sizeof *roster + size * sizeof *roster->places);
    roster->older = old;
    for (; roster->size < old->size; roster->size++)
        roster->places[roster->size] =
            (struct place){old->places[roster->size].member, old->places[roster->size].team_id};
    for (struct recorder *recorder; roster->size < size && (recorder = new_recorder("OMP", roster->size));
         roster->size++) {
        recorder->membership = new_membership(recorder, roster->size);
        roster->places[roster->size] = (struct place){recorder->membership, NO_ID};
    }
    crew->roster = roster;
    return roster;
}

/* With the lock held. */
static void define_team(const struct crew *crew, struct roster *roster, uint32_t size)
{
    struct group group = {PARADIGM_OPENMP};
    for (uint32_t number = 0; number < size; number++)
        arrput(group.members, pair_key(roster->places[number].member->recorder->link.id, 0));
    struct communicator team = {"", intern_group(&process.definitions, group), NO_ID, crew->master->outer->team_id};
    roster->places[size - 1].team_id = intern_communicator(&process.definitions, team);
    arrfree(group.members);
}

static bool is_ready(const struct roster *roster, uint32_t size)
{
    return roster->size >= size && (!process.wants_records || roster->places[size - 1].team_id != NO_ID);
}

/* NULL if there is no place for everyone. */
static struct roster *roster_for(struct crew *crew, uint32_t size)
{
    struct roster *roster = crew->roster;
    if (likely(is_ready(roster, size)))
        return roster;
    struct recorder *own = current_recorder;
    current_recorder = &closed_recorder;
    lock_process();
    roster = grow_roster(crew, size);
    if (roster->size >= size && !is_ready(roster, size))
        define_team(crew, roster, size);
    unlock_process();
    current_recorder = own;
    return roster->size >= size ? roster : NULL;
}

void member_begins(const struct team *team, uint32_t thread_number, uint32_t size)
{
    struct roster *roster = team->crew ? roster_for(team->crew, size) : NULL;
    struct membership *member = roster ? roster->places[thread_number].member : NULL;
    if (thread_number > 0) {
        waiting_recorder = NULL;
        current_recorder = member ? member->recorder : &closed_recorder;
    }
    struct recorder *recorder = member ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    if (thread_number > 0) {
        use_signal_stack(recorder);
        if (member->is_open)
            leave_region(member, member->ended_at);
        enter_context(recorder, continued_node(recorder, team->origin));
    } else {
        /* Not at the fork, since a sample may change the frames in between. */
        member->depth = (size_t)(recorder->top - recorder->frames);
    }
    struct node *region = construct_node(recorder, recorder->top->node, team->region_key);
    recorder->membership = member;
    member->team_size = size;
    member->team_id = roster->places[size - 1].team_id;
    member->generation = 0;
    member->is_open = true;
    member->began_at = recorder_now(recorder);
    if (member->team_id != NO_ID)
        TRACE(recorder, member->began_at, THREAD_TEAM_BEGIN, member->team_id);
    enter_node(recorder, region, lasting_slot, member->began_at);
    member->region_depth = (size_t)(recorder->top - recorder->frames);
    recorder_release(recorder);
}

void member_enters_closing_barrier(const struct team *team)
{
    struct recorder *recorder = team->crew ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    const struct membership *member = recorder->membership;
    if (likely(member && member->is_open)) {
        uint64_t time = recorder_now(recorder);
        if (unlikely(recorder->top > recorder->frames + member->region_depth || is_unwinding(recorder)))
            leave_frames_above(recorder, recorder->frames + member->region_depth, time);
        enter_construct(recorder, team->barrier_key, time);
    }
    recorder_release(recorder);
    if (member && member->thread_number > 0) {
        waiting_recorder = recorder;
        current_recorder = &closed_recorder;
    }
}

struct recorder *resume_for_task(void)
{
    struct recorder *before = current_recorder;
    if (before == &closed_recorder && waiting_recorder)
        current_recorder = waiting_recorder;
    return before;
}

void team_join(const struct team *team)
{
    struct recorder *recorder = team->crew ? recorder_acquire() : NULL;
    if (!recorder)
        return;
    uint64_t time = recorder_now(recorder);
    struct membership *master = team->crew->master;
    if (master->is_open) {
        const struct roster *roster = team->crew->roster;
        for (uint32_t number = 1; number < master->team_size; number++)
            roster->places[number].member->ended_at = time;
        leave_region(master, time);
    }
    recorder->membership = master->outer;
    TRACE(recorder, time, THREAD_JOIN, PARADIGM_OPENMP);
    recorder_release(recorder);
}
