/* The path may hop between processes at every message. To need far fewer exchanges than that, each exit from a process
 * learns the next exit, then the one two further on, then four, while the known part of the path doubles. */
#include "analysis/causes/path_entries.h"

#include "analysis/parallel/exchange.h"
#include "analysis/parallel/pool.h"
#include "base/sorting.h"
#include "transport/reduction.h"

#define UNVISITED (NO_ID - 1)

struct exit_reference {
    uint32_t process, exit; /* the second is NO_ID where the path ends */
};

struct exit {
    struct position causer;
    struct exit_reference ahead;
    bool is_on_path;
};

struct question {
    struct position position;
    uint32_t asker;
};

struct leap {
    uint32_t exit, asker, is_on_path;
};

struct answer {
    struct exit_reference ahead;
    uint32_t asker;
};

struct search {
    const struct analysis *analysis;
    struct exit *exits;    /* growable array */
    uint32_t **exit_after; /* by local location and wait: the exit to which it leads, NO_ID or UNVISITED */
    uint32_t **trail;      /* growable array */
    struct exchange exchange;
};

/* Successive searches end close together, so this one widens from the last. */
static uint32_t waits_before(struct timeline *timeline, uint32_t call)
{
    const struct wait *waits = timeline->waits;
    size_t low = timeline->wait_hint, high = low, count = arrlenu(waits);
    for (size_t step = 1; low > 0 && waits[low - 1].call >= call; step *= 2)
        low = excess(low, step);
    for (size_t step = 1; high < count && waits[high].call < call; step *= 2)
        high = minimum(high + step, count);
    return timeline->wait_hint = (uint32_t)(low + FIRST_WHERE(i, high - low, waits[low + i].call >= call));
}

uint32_t wait_to_follow(struct timeline *timeline, uint32_t call)
{
    uint32_t wait = waits_before(timeline, call);
    while (wait > 0 && timeline->waits[wait - 1].is_overlapped)
        wait--;
    bool is_before_init =
        wait > 0 && timeline->init_call <= call && timeline->waits[wait - 1].call < timeline->init_call;
    return wait == 0 || is_before_init ? NO_ID : wait - 1;
}

static void list_exits(struct search *search)
{
    const struct analysis *analysis = search->analysis;
    for_each_timeline (timeline, analysis) {
        uint32_t **exit_after = &search->exit_after[timeline - analysis->timelines];
        for_each (wait, timeline->waits) {
            bool is_exit = !is_local(analysis, wait->causer);
            arrput(*exit_after, is_exit ? (uint32_t)arrlenu(search->exits) : UNVISITED);
            if (is_exit)
                arrput(search->exits, ((struct exit){{wait->causer, wait->causer_call}}));
        }
    }
}

static uint32_t exit_after(struct search *search, struct position position)
{
    uint32_t exit = NO_ID;
    for (;;) {
        struct timeline *timeline = timeline_of(search->analysis, position.location);
        uint32_t wait = wait_to_follow(timeline, position.call);
        if (wait == NO_ID)
            break;
        uint32_t *known = &search->exit_after[position.location - search->analysis->first][wait];
        if (*known != UNVISITED) {
            exit = *known;
            break;
        }
        *known = NO_ID;
        arrput(search->trail, known);
        position = (struct position){timeline->waits[wait].causer, timeline->waits[wait].causer_call};
    }
    while (arrlen(search->trail) > 0)
        *arrpop(search->trail) = exit;
    return exit;
}

static void take_answers(struct search *search)
{
    exchange_run(&search->exchange);
    for_each (shipment, search->exchange.incoming)
        for_each_shipped (struct answer, answer, shipment)
            search->exits[answer->asker].ahead = answer->ahead;
}

static void find_next_exits(struct search *search)
{
    for (uint32_t i = 0; i < arrlenu(search->exits); i++)
        SHIP(&search->exchange, owner_of(search->analysis, search->exits[i].causer.location),
             ((struct question){search->exits[i].causer, i}));
    exchange_run(&search->exchange);
    for_each (shipment, search->exchange.incoming)
        for_each_shipped (struct question, question, shipment) {
            struct answer answer = {{search->analysis->transport->rank, exit_after(search, question->position)},
                                    question->asker};
            SHIP(&search->exchange, shipment->rank, answer);
        }
    take_answers(search);
}

/* Returns the number of exits that were found to be on the path. */
static uint64_t double_reach(struct search *search)
{
    for (uint32_t i = 0; i < arrlenu(search->exits); i++) {
        const struct exit *exit = &search->exits[i];
        if (exit->ahead.exit != NO_ID)
            SHIP(&search->exchange, exit->ahead.process, ((struct leap){exit->ahead.exit, i, exit->is_on_path}));
    }
    exchange_run(&search->exchange);
    uint64_t found = 0;
    for_each (shipment, search->exchange.incoming)
        for_each_shipped (struct leap, leap, shipment) {
            struct exit *exit = &search->exits[leap->exit];
            found += leap->is_on_path && !exit->is_on_path;
            exit->is_on_path |= leap->is_on_path;
            SHIP(&search->exchange, shipment->rank, ((struct answer){exit->ahead, leap->asker}));
        }
    take_answers(search);
    return transport_total(search->analysis->transport, found);
}

static void add_remote_entries(const struct analysis *analysis, struct position end, struct position **entries)
{
    struct search search = {analysis, .exit_after = allocate(analysis->count, sizeof *search.exit_after),
                            .exchange = {analysis->transport}};
    list_exits(&search);
    find_next_exits(&search);
    uint32_t first = is_local(analysis, end.location) ? exit_after(&search, end) : NO_ID;
    if (first != NO_ID)
        search.exits[first].is_on_path = true;
    while (double_reach(&search) > 0) {
    }
    for_each (exit, search.exits)
        if (exit->is_on_path)
            SHIP(&search.exchange, owner_of(analysis, exit->causer.location), exit->causer);
    exchange_run(&search.exchange);
    for_each (shipment, search.exchange.incoming)
        for_each_shipped (struct position, entry, shipment)
            arrput(*entries, *entry);

    for (uint32_t i = 0; i < analysis->count; i++)
        arrfree(search.exit_after[i]);
    free(search.exit_after);
    arrfree(search.exits);
    arrfree(search.trail);
    exchange_free(&search.exchange);
}

struct position *find_path_entries(const struct analysis *analysis, struct position end)
{
    struct position *entries = NULL;
    if (is_local(analysis, end.location))
        arrput(entries, end);
    if (analysis->transport->size > 1)
        add_remote_entries(analysis, end, &entries);
    return entries;
}
