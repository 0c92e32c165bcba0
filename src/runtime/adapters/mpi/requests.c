#include "runtime/adapters/mpi/requests.h"

#include "base/containers.h"
#include "base/id_map.h"

/* Keeps the search for a thread's own request short. */
enum { MOST_FOREIGN_SHARERS = 256 };

/* The requests with one handle form a ring, in order of age. */
struct entry {
    struct request request;
    uintptr_t handle;
    const MPI_Request *address;
    const struct recorder *starter;
    uint64_t number;
    uint32_t older, newer;
    bool is_indexed;
};

static struct spin_lock lock;
static struct entry *entries;
static uint32_t first_unused = NO_ID; /* the rest follow through `newer` */
static struct id_map oldest_by_handle;
static struct id_map by_address; /* of those that share a handle, and only once they finish out of order */
static _Atomic uint64_t added_count, live_count, last_id;

/* With one thread at a time in MPI, a plain addition is enough and much cheaper. */
static uint64_t add_to(_Atomic uint64_t *counter, int amount, bool is_exclusive)
{
    if (unlikely(!is_exclusive))
        return atomic_fetch_add(counter, (uint64_t)amount) + (uint64_t)amount;
    uint64_t sum = atomic_load_explicit(counter, memory_order_relaxed) + (uint64_t)amount;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
    return sum;
}

uint64_t next_request_id(void)
{
    return add_to(&last_id, 1, !calls_may_overlap);
}

uint64_t requests_added(void)
{
    return added_count;
}

bool has_requests(void)
{
    return live_count > 0;
}

void add_request(const MPI_Request *handle, const struct request *request)
{
    lock_table(&lock);
    uint32_t index = first_unused;
    if (unlikely(index == NO_ID))
        index = (uint32_t)arraddnindex(entries, 1);
    else
        first_unused = entries[index].newer;
    struct entry *entry = &entries[index];
    *entry = (struct entry){
        *request, HANDLE_KEY(*handle), handle, current_recorder, add_to(&added_count, 1, true), index, index};
    add_to(&live_count, 1, true);

    uint32_t oldest = id_map_get(&oldest_by_handle, entry->handle);
    if (likely(oldest == NO_ID)) {
        id_map_put(&oldest_by_handle, entry->handle, index);
    } else {
        entry->older = entries[oldest].older;
        entry->newer = oldest;
        entries[entry->older].newer = entries[oldest].older = index;
    }
    unlock_table(&lock);
}

static bool may_share_handle(const struct request *request)
{
    return request->kind != REQUEST_RECEIVE && !request->is_persistent;
}

/* Those that are not indexed yet are the newest. */
static void index_by_address(uint32_t oldest)
{
    uint32_t newest = entries[oldest].older, at = newest;
    if (entries[newest].is_indexed)
        return;
    while (at != oldest && !entries[entries[at].older].is_indexed)
        at = entries[at].older;
    for (; !entries[at].is_indexed; at = entries[at].newer) {
        id_map_put(&by_address, (uintptr_t)entries[at].address, at);
        entries[at].is_indexed = true;
    }
}

/* The program has moved the handle. Most likely it is the oldest that this thread has started. */
static uint32_t choose_for_copy(uint32_t oldest, uint32_t newest)
{
    while (!may_share_handle(&entries[oldest].request))
        oldest = entries[oldest].newer;
    uint32_t at = oldest;
    for (int step = 0; step < MOST_FOREIGN_SHARERS && at != newest && entries[at].starter != current_recorder; step++)
        at = entries[at].newer;
    return entries[at].starter == current_recorder && may_share_handle(&entries[at].request) ? at : oldest;
}

static uint32_t choose_among_sharers(uint32_t oldest, const MPI_Request *address, uint64_t added)
{
    uint32_t newest = entries[oldest].older;
    while (newest != oldest && entries[newest].number > added)
        newest = entries[newest].older;
    /* Then the older ones here are just being completed by other threads. */
    if (!may_share_handle(&entries[newest].request))
        return newest;
    if (entries[oldest].address == address && may_share_handle(&entries[oldest].request))
        return oldest;
    index_by_address(oldest);
    uint32_t in_place = id_map_get(&by_address, (uintptr_t)address);
    if (in_place != NO_ID && entries[in_place].handle == entries[oldest].handle && entries[in_place].number <= added &&
        may_share_handle(&entries[in_place].request))
        return in_place;
    return choose_for_copy(oldest, newest);
}

static void remove_entry(uint32_t index, uint32_t oldest)
{
    struct entry *entry = &entries[index];
    if (entry->is_indexed && id_map_get(&by_address, (uintptr_t)entry->address) == index)
        id_map_remove(&by_address, (uintptr_t)entry->address);
    if (likely(entry->newer == index))
        id_map_remove(&oldest_by_handle, entry->handle);
    else if (index == oldest)
        id_map_put(&oldest_by_handle, entry->handle, entry->newer);
    entries[entry->older].newer = entry->newer;
    entries[entry->newer].older = entry->older;
    entry->newer = first_unused;
    first_unused = index;
    add_to(&live_count, -1, true);
}

bool change_request(MPI_Request handle, const MPI_Request *address, uint64_t added, enum request_change change,
                    struct request *request)
{
    lock_table(&lock);
    uint32_t oldest = id_map_get(&oldest_by_handle, HANDLE_KEY(handle)), index = oldest;
    if (oldest != NO_ID && unlikely(entries[oldest].newer != oldest))
        index = choose_among_sharers(oldest, address, added);
    bool is_found = index != NO_ID && entries[index].number <= added;
    if (is_found) {
        *request = entries[index].request;
        if (change == REQUEST_IS_FREED || (change == REQUEST_COMPLETES && !request->is_persistent))
            remove_entry(index, oldest);
        else if (change != REQUEST_IS_TESTED)
            entries[index].request.is_active = change == REQUEST_STARTS;
    }
    unlock_table(&lock);
    return is_found;
}
