/* The blocks of memory that the program holds, and their metrics. A block counts as leaked, on the call path that
 * allocated it, for as long as it lives; so a snapshot needs no last step. */
#pragma once

#include "runtime/core/metrics.h"

/* Each has its own addresses and its own high-water mark. */
enum memory_kind { MEMORY_HEAP, MEMORY_MPI, MEMORY_KOKKOS, MEMORY_DEVICE, MEMORY_KIND_COUNT };

struct allocation {
    uintptr_t address; /* 0 for none */
    uint64_t size;
    uint64_t *leaked; /* the value of the call path that has allocated it */
    void **substrate_data;
};

/* Defines the metrics, once. False if memory has run out. */
bool allocations_start(enum memory_kind kind) RUNTIME_API(allocations_start);

/* For the top frame, which must be that of an allocating function: its node then never gets further metrics, whose
 * values would move. */
void record_allocation(struct recorder *recorder, enum memory_kind kind, const void *address, uint64_t size,
                       uint64_t time) RUNTIME_API(record_allocation);

/* The same for a call that has also released a block. */
void record_resizing(struct recorder *recorder, enum memory_kind kind, const struct allocation *old,
                     const void *address, uint64_t size, uint64_t time);

/* Must come before the block is really freed, since another thread may get its address at once. Any thread may call
 * it, recording or not. */
struct allocation forget_allocation(enum memory_kind kind, const void *address) RUNTIME_API(forget_allocation);

/* For a block that has survived, or has been resized by a call that is not recorded. */
void restore_allocation(enum memory_kind kind, struct allocation block);

/* For the top frame. */
void record_release(struct recorder *recorder, enum memory_kind kind, struct allocation block, uint64_t time)
    RUNTIME_API(record_release);
