#include "analysis/parallel/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/sorting.h"

/* What opening a location's files costs, in events. */
enum { EVENTS_PER_LOCATION = 2000 };
/* Waking a thread pays only if there is this much to do. */
enum { EVENTS_PER_THREAD = 5000, BATCHES_PER_THREAD = 16 };

struct pool {
    pthread_t *threads;
    pthread_mutex_t mutex;
    pthread_cond_t started, finished;
    uint64_t round;
    unsigned busy_count;
    timeline_task *task; /* NULL ends the threads */
    void *context;
    bool is_for_leaders;
    atomic_size_t next;
};

static double weight_of(const struct location *location)
{
    return (double)location->event_count + EVENTS_PER_LOCATION;
}

static void divide_locations(struct analysis *analysis)
{
    const struct location *locations = analysis->trace.definitions.locations;
    uint32_t process_count = analysis->transport->size, next_process = 1;
    double total = 0, before = 0;
    for_each (location, locations)
        total += weight_of(location);
    analysis->shares = allocate(process_count + 1, sizeof *analysis->shares);
    for (uint32_t i = 0; i < arrlenu(locations); before += weight_of(&locations[i++])) {
        double middle = before + weight_of(&locations[i]) / 2;
        while (i > 0 && locations[i].index_in_process == 0 && next_process < process_count &&
               middle >= total * next_process / process_count)
            analysis->shares[next_process++] = i;
    }
    while (next_process <= process_count)
        analysis->shares[next_process++] = (uint32_t)arrlenu(locations);
    analysis->first = analysis->shares[analysis->transport->rank];
    analysis->count = analysis->shares[analysis->transport->rank + 1] - analysis->first;
}

uint32_t owner_of(const struct analysis *analysis, uint32_t location)
{
    return (uint32_t)FIRST_WHERE(i, analysis->transport->size, analysis->shares[i + 1] > location);
}

static void work(struct worker *worker)
{
    struct analysis *analysis = worker->analysis;
    struct pool *pool = analysis->pool;
    size_t batch = 1 + analysis->count / (BATCHES_PER_THREAD * analysis->worker_count);
    for (size_t first; (first = atomic_fetch_add(&pool->next, batch)) < analysis->count;)
        for (size_t i = first; i < first + batch && i < analysis->count; i++)
            if (!pool->is_for_leaders || is_leader(analysis, analysis->timelines[i].location))
                pool->task(worker, &analysis->timelines[i], pool->context);
}

static void *serve(void *argument)
{
    struct worker *worker = argument;
    struct pool *pool = worker->analysis->pool;
    pthread_mutex_lock(&pool->mutex);
    for (uint64_t round = 0;; round++) {
        while (pool->round == round)
            pthread_cond_wait(&pool->started, &pool->mutex);
        pthread_mutex_unlock(&pool->mutex);
        if (!pool->task)
            return NULL;
        work(worker);
        pthread_mutex_lock(&pool->mutex);
        if (--pool->busy_count == 0)
            pthread_cond_signal(&pool->finished);
    }
}

static void start_round(struct analysis *analysis, timeline_task *task, void *context, bool is_for_leaders)
{
    struct pool *pool = analysis->pool;
    pthread_mutex_lock(&pool->mutex);
    pool->task = task;
    pool->context = context;
    pool->is_for_leaders = is_for_leaders;
    pool->next = 0;
    pool->busy_count = analysis->worker_count - 1;
    pool->round++;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->mutex);
}

static void run(struct analysis *analysis, timeline_task *task, void *context, bool is_for_leaders)
{
    struct pool *pool = analysis->pool;
    start_round(analysis, task, context, is_for_leaders);
    work(&analysis->workers[0]);
    pthread_mutex_lock(&pool->mutex);
    while (pool->busy_count)
        pthread_cond_wait(&pool->finished, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

void run_per_location(struct analysis *analysis, timeline_task *task, void *context)
{
    run(analysis, task, context, false);
}

void run_per_rank(struct analysis *analysis, timeline_task *task, void *context)
{
    run(analysis, task, context, true);
}

static unsigned useful_threads(const struct analysis *analysis)
{
    double events = 0;
    for (uint32_t i = 0; i < analysis->count; i++)
        events += weight_of(&analysis->trace.definitions.locations[analysis->first + i]);
    uint64_t limit = minimum(analysis->options->threads, analysis->count);
    return (unsigned)maximum(
        1, events / EVENTS_PER_THREAD + 1 < (double)limit ? (uint64_t)(events / EVENTS_PER_THREAD) + 1 : limit);
}

void pool_start(struct analysis *analysis)
{
    divide_locations(analysis);
    analysis->timelines = allocate(analysis->count, sizeof *analysis->timelines);
    for (uint32_t i = 0; i < analysis->count; i++)
        analysis->timelines[i].location = analysis->first + i;

    unsigned wanted = useful_threads(analysis);
    struct pool *pool = analysis->pool = allocate(1, sizeof *pool);
    *pool = (struct pool){allocate(wanted, sizeof *pool->threads), PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                          PTHREAD_COND_INITIALIZER};
    analysis->workers = allocate(wanted, sizeof *analysis->workers);
    for (unsigned i = 0; i < wanted; i++)
        analysis->workers[i].analysis = analysis;
    /* Where the system grants fewer threads, those do the work. */
    unsigned count = 1;
    while (count < wanted && pthread_create(&pool->threads[count], NULL, serve, &analysis->workers[count]) == 0)
        count++;
    analysis->worker_count = count;
}

void pool_stop(struct analysis *analysis)
{
    start_round(analysis, NULL, NULL, false);
    for (unsigned i = 1; i < analysis->worker_count; i++)
        pthread_join(analysis->pool->threads[i], NULL);
    for_each_timeline (timeline, analysis)
        timeline_free(timeline);
    free(analysis->timelines);
    free(analysis->workers);
    free(analysis->shares);
    free(analysis->pool->threads);
    free(analysis->pool);
}
