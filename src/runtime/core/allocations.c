#include "runtime/core/allocations.h"

#include <otf2/otf2.h>
#include <sys/single_threaded.h>

#include "runtime/core/measurement.h"
#include "runtime/core/process.h"
#include "runtime/core/shelter.h"
#include "runtime/core/spin_lock.h"

enum { SHARD_BITS = 6, FIRST_CAPACITY = 128 };

/* Open addressing, in memory that does not come from the heap that it describes. */
struct shard {
    _Alignas(64) struct spin_lock lock;
    struct allocation *slots;
    size_t mask, count;
};

static struct memory {
    struct shard shards[1 << SHARD_BITS];
    uint64_t total;
    uint32_t peak_metric;
    atomic_bool is_started;
} memories[MEMORY_KIND_COUNT];

static uint32_t allocated_metric = NO_ID, released_metric, leaked_metric;

static uint32_t define_bytes(const char *name, const char *description, bool is_level)
{
    static struct arena arena;
    struct metric metric = {name, .unit = "bytes", .description = description,
                            .type = is_level ? VALUE_MAXIMUM : VALUE_UINT64};
    return define_metric(&arena,
                         (struct custom_metric){metric, OTF2_METRIC_TYPE_OTHER,
                                                is_level ? OTF2_METRIC_ABSOLUTE_NEXT : OTF2_METRIC_RELATIVE_POINT});
}

bool allocations_start(enum memory_kind kind)
{
    static const char *const peak_names[] = {"maximum_heap_memory_allocated", "maximum_mpi_memory_allocated",
                                             "maximum_kokkos_memory_allocated", "maximum_device_memory_allocated"};
    struct memory *memory = &memories[kind];
    if (memory->is_started)
        return true;
    lock_process();
    if (allocated_metric == NO_ID) {
        allocated_metric = define_bytes("allocation_size", "Bytes allocated", false);
        released_metric = define_bytes("deallocation_size", "Bytes freed", false);
        leaked_metric = define_bytes("bytes_leaked", "Bytes allocated here and never freed", false);
    }
    if (!memory->is_started)
        memory->peak_metric =
            define_bytes(peak_names[kind], "The most that the process held after an allocation", true);
    bool is_started =
        allocated_metric != NO_ID && released_metric != NO_ID && leaked_metric != NO_ID && memory->peak_metric != NO_ID;
    memory->is_started = is_started;
    unlock_process();
    return is_started;
}

/* Locked instructions would be half the cost of recording a block. */
ALWAYS_INLINE uint64_t add_shared(uint64_t *value, uint64_t added)
{
    return __libc_single_threaded ? *value += added : __atomic_add_fetch(value, added, __ATOMIC_RELAXED);
}

ALWAYS_INLINE uint64_t hash_of(uintptr_t address)
{
    return address * 0x9e3779b97f4a7c15;
}

ALWAYS_INLINE size_t home_of(const struct shard *shard, uintptr_t address)
{
    return hash_of(address) >> 26 & shard->mask;
}

ALWAYS_INLINE struct shard *lock_shard(struct memory *memory, uintptr_t address)
{
    struct shard *shard = &memory->shards[hash_of(address) >> (64 - SHARD_BITS)];
    if (!__libc_single_threaded)
        spin_lock(&shard->lock);
    return shard;
}

ALWAYS_INLINE struct allocation *probe(const struct shard *shard, uintptr_t address)
{
    size_t at = home_of(shard, address);
    while (shard->slots[at].address && shard->slots[at].address != address)
        at = (at + 1) & shard->mask;
    return &shard->slots[at];
}

COLD static bool grow(struct shard *shard)
{
    struct allocation *old = shard->slots;
    size_t old_capacity = old ? shard->mask + 1 : 0, capacity = old ? 2 * old_capacity : FIRST_CAPACITY;
    struct allocation *slots = pages_allocate(capacity * sizeof *slots);
    if (!slots) {
        warn_of_missing_memory();
        return false;
    }
    shard->slots = slots;
    shard->mask = capacity - 1;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].address)
            *probe(shard, old[i].address) = old[i];
    pages_free(old, old_capacity * sizeof *old);
    return true;
}

/* Later entries of the run move into the hole unless that would put them before their home. */
ALWAYS_INLINE void remove_slot(struct shard *shard, size_t hole)
{
    for (size_t at = (hole + 1) & shard->mask; shard->slots[at].address; at = (at + 1) & shard->mask) {
        if (((at - home_of(shard, shard->slots[at].address)) & shard->mask) >= ((at - hole) & shard->mask)) {
            shard->slots[hole] = shard->slots[at];
            hole = at;
        }
    }
    shard->slots[hole].address = 0;
    shard->count--;
}

ALWAYS_INLINE void count_as_freed(struct memory *memory, struct allocation block)
{
    add_shared(block.leaked, -block.size);
    add_shared(&memory->total, -block.size);
}

/* Returns the new total. A block that was at this address has been freed by code that we do not see. */
ALWAYS_INLINE uint64_t remember(struct memory *memory, struct allocation block)
{
    struct shard *shard = lock_shard(memory, block.address);
    bool has_room = likely(2 * shard->count < shard->mask) || grow(shard);
    if (has_room) {
        struct allocation *slot = probe(shard, block.address);
        if (unlikely(slot->address))
            count_as_freed(memory, *slot);
        else
            shard->count++;
        *slot = block;
    }
    spin_unlock(&shard->lock);
    add_shared(block.leaked, has_room ? block.size : 0);
    return add_shared(&memory->total, has_room ? block.size : 0);
}

static void trace_change(struct recorder *recorder, const struct memory *memory, uint32_t metric, uint64_t size,
                         uint64_t total, uint64_t time)
{
    trace_metric(recorder, time, metric, VALUE_UINT64, (union value){.count = size});
    trace_metric(recorder, time, memory->peak_metric, VALUE_MAXIMUM, (union value){.real = (double)total});
}

static const struct allocation no_block;

static uint64_t total_of(const struct memory *memory)
{
    return __atomic_load_n(&memory->total, __ATOMIC_RELAXED);
}

COLD static void forward_change(struct recorder *recorder, const struct memory *memory, struct allocation released,
                                struct allocation added, uint64_t time)
{
    uint64_t sum = 0;
    for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
        sum += total_of(&memories[kind]);
    forward_memory_change(recorder, time, &released, &added, total_of(memory), sum);
}

ALWAYS_INLINE void count_allocation(struct recorder *recorder, struct memory *memory, const struct allocation *replaced,
                                    const void *address, uint64_t size, uint64_t time)
{
    struct node *node = recorder->top->node;
    /* The peak's id is the highest. */
    union value *peak = custom_value(recorder, node, memory->peak_metric);
    if (unlikely(!address || memory->peak_metric >= custom_value_count(node)))
        return;
    node->custom_values[allocated_metric].count += size;
    bool is_forwarded = unlikely(recorder->mode & MODE_FORWARDED);
    struct allocation block = {(uintptr_t)address, size, &node->custom_values[leaked_metric].count,
                               is_forwarded ? new_block_data() : NULL};
    uint64_t total = remember(memory, block);
    if ((double)(int64_t)total > peak->real)
        peak->real = (double)(int64_t)total;
    if (is_tracing(recorder))
        trace_change(recorder, memory, allocated_metric, size, total, time);
    if (is_forwarded)
        forward_change(recorder, memory, *replaced, block, time);
}

ALWAYS_INLINE void count_release(struct recorder *recorder, const struct memory *memory, uint64_t size, uint64_t time)
{
    custom_value(recorder, recorder->top->node, released_metric)->count += size;
    if (is_tracing(recorder))
        trace_change(recorder, memory, released_metric, size, total_of(memory), time);
}

void record_allocation(struct recorder *recorder, enum memory_kind kind, const void *address, uint64_t size,
                       uint64_t time)
{
    count_allocation(recorder, &memories[kind], &no_block, address, size, time);
}

void record_resizing(struct recorder *recorder, enum memory_kind kind, const struct allocation *old,
                     const void *address, uint64_t size, uint64_t time)
{
    count_release(recorder, &memories[kind], old->size, time);
    count_allocation(recorder, &memories[kind], old, address, size, time);
}

struct allocation forget_allocation(enum memory_kind kind, const void *address)
{
    struct allocation block = {0};
    /* In the child of a fork, a thread that is gone may hold a lock. */
    if (!address || measurement_is_over())
        return block;
    struct shard *shard = lock_shard(&memories[kind], (uintptr_t)address);
    struct allocation *slot = shard->slots ? probe(shard, (uintptr_t)address) : NULL;
    if (slot && slot->address) {
        block = *slot;
        remove_slot(shard, (size_t)(slot - shard->slots));
    }
    spin_unlock(&shard->lock);
    if (block.address)
        count_as_freed(&memories[kind], block);
    return block;
}

void restore_allocation(enum memory_kind kind, struct allocation block)
{
    if (block.address)
        remember(&memories[kind], block);
}

void record_release(struct recorder *recorder, enum memory_kind kind, struct allocation block, uint64_t time)
{
    if (!block.address)
        return;
    count_release(recorder, &memories[kind], block.size, time);
    if (unlikely(recorder->mode & MODE_FORWARDED))
        forward_change(recorder, &memories[kind], block, no_block, time);
}
