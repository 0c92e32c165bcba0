/* The lowest rank that reads a clock speaks for it. The speakers form a binomial tree of their own, in which each
 * learns rank 0's time from its parent and passes it on, so that time and error grow with the logarithm of their
 * number. */
#include "transport/clock_sync.h"

#include <math.h>

#include "base/containers.h"

enum { ROUND_TRIPS = 12 };

struct speaker {
    uint64_t identity, rank;
};

/* Rank 0's clock, as another can tell it. */
struct reference {
    struct clock_offset offset;
    uint64_t ticks_per_second;
};

struct answer {
    uint64_t time, ticks_per_second; /* both rank 0's */
};

static void add_new_speakers(struct speaker **speakers, struct id_map *seen, const struct speaker *more, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (id_map_get(seen, more[i].identity) == NO_ID) {
            id_map_put(seen, more[i].identity, 0);
            arrput(*speakers, more[i]);
        }
    }
}

/* In order of rank; to be freed. */
static struct speaker *elect_speakers(const struct transport *transport, uint64_t identity, uint32_t *count)
{
    struct speaker *below = NULL;
    struct id_map seen = {0};
    size_t size;
    add_new_speakers(&below, &seen, &(struct speaker){identity, transport->rank}, 1);
    for (unsigned i = 0; tree_child(transport, i) != NO_ID; i++) {
        struct speaker *more = transport->receive(tree_child(transport, i), &size);
        add_new_speakers(&below, &seen, more, size / sizeof *more);
        free(more);
    }
    size = arrlenu(below) * sizeof *below;
    if (transport->rank)
        transport->send(tree_parent(transport), below, size);
    struct speaker *all = transport_broadcast(transport, below, &size);
    *count = (uint32_t)(size / sizeof *all);
    arrfree(below);
    id_map_free(&seen);
    return all;
}

/* The answer was made about halfway through the round trip; the shortest one leaves the least doubt. */
static struct reference ask_for_time(const struct transport *transport, uint32_t rank,
                                     const struct process_clock *clock)
{
    struct reference best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        size_t size;
        uint64_t asked = clock->now();
        transport->send(rank, &(struct answer){0}, sizeof(struct answer));
        struct answer *answer = transport->receive(rank, &size);
        uint64_t duration = clock->now() - asked, halfway = asked + duration / 2;
        if (duration < shortest) {
            shortest = duration;
            best = (struct reference){{halfway, (int64_t)(answer->time - halfway)}, answer->ticks_per_second};
        }
        free(answer);
    }
    return best;
}

/* The cycle counters of unlike machines part by much even while this lasts. */
static void tell_time(const struct transport *transport, uint32_t rank, const struct process_clock *clock,
                      const struct reference *reference)
{
    double drift = (double)reference->ticks_per_second / (double)clock->ticks_per_second - 1;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        size_t size;
        void *question = transport->receive(rank, &size);
        uint64_t now = clock->now();
        int64_t offset = reference->offset.offset + llrint(drift * (double)(int64_t)(now - reference->offset.time));
        struct answer answer = {now + (uint64_t)offset, reference->ticks_per_second};
        transport->send(rank, &answer, sizeof answer);
        free(question);
    }
}

static struct clock_offset speak(const struct transport *transport, const struct speaker *speakers,
                                 const struct transport *place, const struct process_clock *clock)
{
    struct reference reference = {{clock->now(), 0}, clock->ticks_per_second};
    if (place->rank > 0)
        reference = ask_for_time(transport, (uint32_t)speakers[tree_parent(place)].rank, clock);
    for (unsigned i = tree_child_count(place); i-- > 0;)
        tell_time(transport, (uint32_t)speakers[tree_child(place, i)].rank, clock, &reference);
    return reference.offset;
}

struct clock_offset measure_clock_offset(const struct transport *transport, const struct process_clock *clock)
{
    struct transport place = {0}; /* of this clock, among the speakers */
    struct speaker *speakers = elect_speakers(transport, clock->identity, &place.size);
    while (speakers[place.rank].identity != clock->identity)
        place.rank++;
    bool is_speaker = speakers[place.rank].rank == transport->rank;
    struct clock_offset offset = is_speaker ? speak(transport, speakers, &place, clock) : (struct clock_offset){0};
    free(speakers);

    size_t size = is_speaker ? sizeof offset : 0;
    struct clock_offset *below = transport_gather(transport, &offset, &size);
    struct clock_offset *all = transport_broadcast(transport, below, &size);
    offset = all[place.rank];
    free(all);
    free(below);
    return offset;
}
