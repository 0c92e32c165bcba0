#include "runtime/core/locks.h"

#include "base/containers.h"
#include "runtime/core/events.h"
#include "runtime/core/spin_lock.h"

enum { SHARD_COUNT = 64 };

struct lock {
    uint32_t id, order;
    bool awaits_release;
    uint64_t released_at;
};

/* An acquisition that was recorded before the release that let it happen. */
struct early_acquisition {
    uint32_t id, order;
    uint64_t time;
};

struct held_lock {
    uintptr_t address;
    uint32_t id, order, depth;
};

/* Several tables, so that threads with different locks do not meet here. */
static struct shard {
    _Alignas(64) struct spin_lock guard;
    struct id_map indices;
    struct lock *locks;
    uint32_t *unused;
    struct early_acquisition *early;
} shards[SHARD_COUNT];

static atomic_uint next_id;

static struct shard *enter_shard(uintptr_t address)
{
    struct shard *shard = &shards[address * 0x9e3779b97f4a7c15 / (UINT64_MAX / SHARD_COUNT + 1)];
    spin_lock(&shard->guard);
    return shard;
}

static struct held_lock *find_held(const struct recorder *recorder, uintptr_t address)
{
    for (size_t i = arrlenu(recorder->held_locks); i-- > 0;)
        if (recorder->held_locks[i].address == address)
            return &recorder->held_locks[i];
    return NULL;
}

bool is_lock_traced(const struct recorder *recorder, uintptr_t address)
{
    return find_held(recorder, address) != NULL;
}

uint64_t trace_lock_acquired(struct recorder *recorder, enum paradigm paradigm, uintptr_t address, uint64_t time)
{
    struct held_lock *held = find_held(recorder, address);
    if (held) {
        held->depth++;
        return time;
    }
    struct shard *shard = enter_shard(address);
    uint32_t index = id_map_get(&shard->indices, address);
    if (index == NO_ID) {
        index = arrlenu(shard->unused) ? arrpop(shard->unused) : (uint32_t)arraddnindex(shard->locks, 1);
        shard->locks[index] = (struct lock){next_id++};
        id_map_put(&shard->indices, address, index);
    }
    struct lock *lock = &shard->locks[index];
    struct held_lock acquired = {address, lock->id, ++lock->order, 1};
    time = time > lock->released_at ? time : lock->released_at;
    if (lock->awaits_release) {
        /* The processor may have read the clock ahead of taking the lock, and so before the holder's last events. */
        uint64_t now = recorder_now(recorder);
        time = now > time ? now : time;
        arrput(shard->early, ((struct early_acquisition){lock->id, lock->order, time}));
    }
    lock->awaits_release = paradigm == PARADIGM_OPENMP;
    spin_unlock(&shard->guard);
    arrput(recorder->held_locks, acquired);
    TRACE(recorder, time, THREAD_ACQUIRE_LOCK, paradigm, acquired.id, acquired.order);
    return time;
}

static uint64_t take_next_acquisition_time(struct shard *shard, const struct held_lock *held)
{
    for (size_t i = arrlenu(shard->early); i-- > 0;) {
        struct early_acquisition next = shard->early[i];
        if (next.id == held->id && next.order == held->order + 1) {
            arrdelswap(shard->early, i);
            return next.time;
        }
    }
    return UINT64_MAX;
}

uint64_t settle_release_time(const struct recorder *recorder, uintptr_t address, uint64_t time)
{
    const struct held_lock *held = find_held(recorder, address);
    if (!held || held->depth > 1)
        return time;
    struct shard *shard = enter_shard(held->address);
    uint32_t index = id_map_get(&shard->indices, held->address);
    struct lock *lock = index == NO_ID ? NULL : &shard->locks[index];
    if (lock && lock->id == held->id && lock->order == held->order) {
        lock->awaits_release = false;
        lock->released_at = time;
    } else {
        uint64_t next = take_next_acquisition_time(shard, held);
        time = next < time ? next : time;
    }
    spin_unlock(&shard->guard);
    return time;
}

void trace_lock_released(struct recorder *recorder, enum paradigm paradigm, uintptr_t address, uint64_t time)
{
    struct held_lock *held = find_held(recorder, address);
    if (!held || --held->depth > 0)
        return;
    TRACE(recorder, time, THREAD_RELEASE_LOCK, paradigm, held->id, held->order);
    arrdelswap(recorder->held_locks, (size_t)(held - recorder->held_locks));
}

void forget_lock(uintptr_t address)
{
    struct shard *shard = enter_shard(address);
    uint32_t index = id_map_remove(&shard->indices, address);
    if (index != NO_ID)
        arrput(shard->unused, index);
    spin_unlock(&shard->guard);
}
