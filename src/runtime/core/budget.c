#include "runtime/core/budget.h"

#include <math.h>

#include "base/containers.h"
#include "runtime/core/output/overhead.h"
#include "runtime/core/process.h"

/* Calls of functions get this much of the budget. The rest is for other events, and for what the estimate misses. */
static const double FUNCTIONS_SHARE = 0.3;

/* Once a trace is that full they get far less, so that it reaches further into a long run. */
static const double FULL_ENOUGH = 0.125, SHARE_IN_FULL_TRACE = 0.01;

/* In seconds. The grace keeps a run with few calls exact, however early they come. */
static const double GRACE = 0.005, SHORTEST_INTERVAL = 0.005, LONGEST_INTERVAL = 0.05;
static const double INTERVAL_GROWTH = 1.25, INTERVAL_PER_COST = 500;

/* Writing a call's events can cost as much again as recording them. */
static const double COST_OF_SLOW_DISK = 1.75;

/* Of the recent calls. The next review shows whether the rarest of them still matter. */
static const double LEAST_KEPT = 0.02;

/* A function with fewer calls since the last review is not hot, whatever else is. */
enum { FEWEST_RECENT_VISITS = 8 };

/* A library call takes its bytes with it, so it stays for that many visits, however quickly they come. */
enum { FREE_LIBRARY_CALLS = 100000 };

/* In calls of a function. A library call has further events, and its path may come from unwinding. */
static const double LIBRARY_CALL_COST = 3;

/* All the watcher's. Times are ticks. */
static struct account {
    double spent, recently_spent;
    bool is_overdrawn;
} * accounts; /* growable array by location */
static double call_cost;
static uint64_t reviewed_at;

void protect_functions(struct namesakes *functions)
{
    enum standing standing = functions->standing;
    while (standing < STANDING_DROPPED &&
           !atomic_compare_exchange_weak(&functions->standing, &standing, STANDING_PROTECTED))
        continue;
}

void offer_to_budget(struct measured_region *region, struct namesakes *calls)
{
    if (region && process.settings.budget_percent > 0) {
        calls->is_library_call = true;
        region->namesakes = calls;
    }
}

/* Below a collapsed node there may be anything. */
static bool is_parallel_event(const struct node *node)
{
    enum paradigm paradigm = node->region->region.paradigm;
    return node->is_collapsed ||
           (node->kind == NODE_VISITED &&
            (paradigm == PARADIGM_MPI || paradigm == PARADIGM_OPENMP || paradigm == PARADIGM_PTHREAD));
}

static bool may_drop(const struct node *node)
{
    return node->kind == NODE_VISITED && node->region->namesakes &&
           node->region->namesakes->standing == STANDING_RECORDED;
}

static bool is_charged(const struct namesakes *functions)
{
    return !functions->is_library_call || functions->visits > FREE_LIBRARY_CALLS;
}

static double cost_of(const struct namesakes *functions, uint64_t visits)
{
    return (double)visits * call_cost * (functions->is_library_call ? LIBRARY_CALL_COST : 1);
}

/* The node's thread goes on counting meanwhile, which at worst puts a visit off until the next review. */
__attribute__((no_sanitize("thread"))) static void note_recent_visits(struct node *node)
{
    uint32_t visits = (uint32_t)__atomic_load_n(&node->visits, __ATOMIC_RELAXED);
    node->recent_visits = (int32_t)(visits - node->reviewed_visits) > 0 ? visits - node->reviewed_visits : 0;
    node->reviewed_visits = visits;
    node->region->namesakes->visits += node->recent_visits;
}

/* Nodes come children first. */
static void charge_accounts(struct node *newest)
{
    for_each (account, accounts)
        account->recently_spent = 0;
    for (struct node *node = newest; node; node = linked_item(node->link.older, offsetof(struct node, link))) {
        if (node->leads_to_events || is_parallel_event(node)) {
            if (node->parent && !node->parent->leads_to_events)
                node->parent->leads_to_events = true;
            if (node->region->namesakes && !node->region->namesakes->is_library_call)
                protect_functions(node->region->namesakes);
        }
        if (!may_drop(node))
            continue;
        note_recent_visits(node);
        while (node->location >= arrlenu(accounts))
            arrput(accounts, (struct account){0});
        if (is_charged(node->region->namesakes))
            accounts[node->location].recently_spent += cost_of(node->region->namesakes, node->recent_visits);
    }
}

/* Returns what the overdrawn threads may go on spending in such an interval, or infinity if there are none. What a
 * thread has saved earlier it may spend later. */
static double find_overdrawn(double interval, double age, double grace)
{
    bool spares_trace = trace_pool_fullness() > FULL_ENOUGH && !trace_pool_stop_time();
    double share = (spares_trace ? SHARE_IN_FULL_TRACE : FUNCTIONS_SHARE) * process.settings.budget_percent / 100;
    double affordable = 0;
    bool is_any = false;
    for_each (account, accounts) {
        account->spent += account->recently_spent;
        account->is_overdrawn = account->spent > grace + share * age && account->recently_spent > share * interval;
        is_any |= account->is_overdrawn;
        /* With room to spare, or each review would find one more function to drop. */
        double sustainable = share / 2 * (interval - account->recently_spent);
        double least = LEAST_KEPT * account->recently_spent;
        if (account->is_overdrawn)
            affordable += sustainable > least ? sustainable : least;
    }
    return is_any ? affordable : INFINITY;
}

static int compare_recent_visits(const void *left, const void *right)
{
    const struct namesakes *a = *(struct namesakes *const *)left, *b = *(struct namesakes *const *)right;
    return COMPARE(a->recent_visits, b->recent_visits);
}

/* Keeps the most rarely called functions that are affordable together. Those called most often are also the shortest.
 */
static void condemn_hottest(struct node *newest, double affordable)
{
    struct namesakes **called = NULL;
    for (struct node *node = newest; node; node = linked_item(node->link.older, offsetof(struct node, link))) {
        if (!may_drop(node) || !node->recent_visits || !accounts[node->location].is_overdrawn ||
            !is_charged(node->region->namesakes))
            continue;
        if (node->region->namesakes->recent_visits == 0)
            arrput(called, node->region->namesakes);
        node->region->namesakes->recent_visits += node->recent_visits;
    }
    if (!called)
        return;
    qsort(called, arrlenu(called), sizeof(struct namesakes *), compare_recent_visits);
    for_each (functions, called) {
        affordable -= cost_of(*functions, (*functions)->recent_visits);
        if (affordable < 0 && (*functions)->recent_visits >= FEWEST_RECENT_VISITS)
            atomic_compare_exchange_strong(&(*functions)->standing, &(enum standing){STANDING_RECORDED},
                                           (*functions)->is_library_call ? STANDING_DROPPED : STANDING_CONDEMNED);
        (*functions)->recent_visits = 0;
    }
    arrfree(called);
    recorders_forget_condemned();
}

double review_budget(void)
{
    static double interval;
    if (call_cost == 0) {
        call_cost = function_call_cost() * (process.settings.tracing ? COST_OF_SLOW_DISK : 1);
        reviewed_at = process.begin_time;
    }
    double ticks_per_second = (double)clock_ticks_per_second();
    uint64_t now = clock_now();
    double left = interval - (double)(now - reviewed_at) / ticks_per_second;
    if (left > 0)
        return left;

    uint64_t used_before = read_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    struct node *newest = linked_item(atomic_load(&all_nodes.newest), offsetof(struct node, link));
    charge_accounts(newest);
    double affordable =
        find_overdrawn((double)(now - reviewed_at), (double)(now - process.begin_time), GRACE * ticks_per_second);
    if (isfinite(affordable))
        condemn_hottest(newest, affordable);
    reviewed_at = now;

    interval = isfinite(affordable) || interval == 0 ? SHORTEST_INTERVAL : interval * INTERVAL_GROWTH;
    interval = interval < LONGEST_INTERVAL ? interval : LONGEST_INTERVAL;
    double cost = (double)(read_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - used_before) / NANOSECONDS_PER_SECOND;
    if (!isfinite(affordable) && interval < cost * INTERVAL_PER_COST)
        interval = cost * INTERVAL_PER_COST;
    return interval;
}
