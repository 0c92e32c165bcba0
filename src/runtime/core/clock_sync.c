#include "runtime/core/clock_sync.h"

#include "base/containers.h"
#include "runtime/core/clock.h"

enum { ROUND_TRIPS = 12 };

struct clock {
    uint64_t identity, speaker; /* the lowest rank that reads it */
    struct clock_offset offset;
};

static struct clock *list_distinct_clocks(const uint64_t *identities, uint32_t count)
{
    struct clock *clocks = NULL;
    struct id_map seen = {0};
    for (uint32_t rank = 0; rank < count; rank++) {
        if (id_map_get(&seen, identities[rank]) == NO_ID) {
            id_map_put(&seen, identities[rank], rank);
            arrput(clocks, ((struct clock){identities[rank], rank}));
        }
    }
    id_map_free(&seen);
    return clocks;
}

/* The answer was made about halfway through the round trip; the shortest one leaves the least doubt. */
static struct clock_offset ask_for_time(const struct transport *transport, uint32_t speaker)
{
    struct clock_offset best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        size_t size;
        uint64_t asked = clock_now();
        transport->send(speaker, &asked, sizeof asked);
        uint64_t *answer = transport->receive(speaker, &size), duration = clock_now() - asked;
        if (duration < shortest) {
            shortest = duration;
            best = (struct clock_offset){*answer, (int64_t)(asked + duration / 2 - *answer)};
        }
        free(answer);
    }
    return best;
}

static void tell_time(const struct transport *transport)
{
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        size_t size;
        void *question = transport->receive(0, &size);
        uint64_t now = clock_now();
        transport->send(0, &now, sizeof now);
        free(question);
    }
}

struct clock_offset measure_clock_offset(const struct transport *transport)
{
    uint64_t identity = clock_identity();
    size_t size = sizeof identity;
    uint64_t *identities = transport_gather(transport, &identity, &size);
    struct clock *distinct = transport->rank == 0 ? list_distinct_clocks(identities, transport->size) : NULL;
    size = arrlenu(distinct) * sizeof *distinct;
    struct clock *clocks = transport_broadcast(transport, distinct, &size);
    size_t count = size / sizeof *clocks, own = 0;
    while (clocks[own].identity != identity)
        own++;

    if (transport->rank == 0) {
        clocks[0].offset.time = clock_now();
        for (size_t i = 1; i < count; i++)
            clocks[i].offset = ask_for_time(transport, (uint32_t)clocks[i].speaker);
    } else if (transport->rank == clocks[own].speaker) {
        tell_time(transport);
    }
    struct clock *measured = transport_broadcast(transport, clocks, &size);
    struct clock_offset offset = measured[own].offset;
    free(measured);
    free(clocks);
    arrfree(distinct);
    free(identities);
    return offset;
}
