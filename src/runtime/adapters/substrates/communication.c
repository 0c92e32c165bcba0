/* Messages between the plug-ins of different ranks. All return 0. */
#include <string.h>

#include "base/memory.h"
#include "runtime/adapters/substrates/substrates.h"
#include "runtime/core/process.h"
#include "transport/reduction.h"

static size_t bytes_of(int count, SCOREP_Ipc_Datatype type)
{
    return (size_t)count * (type <= SCOREP_IPC_UNSIGNED_CHAR ? 1 : type <= SCOREP_IPC_UINT32_T ? 4 : 8);
}

static int rank_count(void)
{
    return (int)process.transport.size;
}

static int own_rank(void)
{
    return (int)process.transport.rank;
}

static int send_to(const void *in, int count, SCOREP_Ipc_Datatype type, int to)
{
    process.transport.send((uint32_t)to, in, bytes_of(count, type));
    return 0;
}

static int receive_from(void *out, int count, SCOREP_Ipc_Datatype type, int from)
{
    size_t size, room = bytes_of(count, type);
    void *bytes = process.transport.receive((uint32_t)from, &size);
    memcpy(out, bytes, size < room ? size : room);
    free(bytes);
    return 0;
}

static int broadcast(void *buffer, int count, SCOREP_Ipc_Datatype type, int root)
{
    if (root != 0 && own_rank() == root)
        send_to(buffer, count, type, 0);
    if (root != 0 && own_rank() == 0)
        receive_from(buffer, count, type, root);
    size_t size = bytes_of(count, type);
    void *bytes = transport_broadcast(&process.transport, buffer, &size);
    memcpy(buffer, bytes, size);
    free(bytes);
    return 0;
}

static int barrier(void)
{
    transport_barrier(&process.transport);
    return 0;
}

/* Without `counts`, here and below, all ranks have the same count. */
static int gather_varying(const void *in, int count, void *out, const int *counts, SCOREP_Ipc_Datatype type, int root)
{
    if (own_rank() != root)
        return send_to(in, count, type, root);
    char *at = out;
    for (int rank = 0; rank < rank_count(); rank++) {
        int share = counts ? counts[rank] : count;
        if (rank == root)
            memmove(at, in, bytes_of(share, type));
        else
            receive_from(at, share, type, rank);
        at += bytes_of(share, type);
    }
    return 0;
}

static int scatter_varying(const void *in, const int *counts, void *out, int count, SCOREP_Ipc_Datatype type, int root)
{
    if (own_rank() != root)
        return receive_from(out, count, type, root);
    const char *at = in;
    for (int rank = 0; rank < rank_count(); rank++) {
        int share = counts ? counts[rank] : count;
        if (rank == root)
            memmove(out, at, bytes_of(share, type));
        else
            send_to(at, share, type, rank);
        at += bytes_of(share, type);
    }
    return 0;
}

static int gather(const void *in, void *out, int count, SCOREP_Ipc_Datatype type, int root)
{
    return gather_varying(in, count, out, NULL, type, root);
}

static int scatter(const void *in, void *out, int count, SCOREP_Ipc_Datatype type, int root)
{
    return scatter_varying(in, NULL, out, count, type, root);
}

static int gather_everywhere(const void *in, void *out, int count, SCOREP_Ipc_Datatype type)
{
    gather(in, out, count, type, 0);
    return broadcast(out, count * rank_count(), type, 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_FOLD(name, type, bits)                                                         \
    static void name(void *into, const void *from, int count, SCOREP_Ipc_Operation operation) \
    {                                                                                         \
        type *a = into;                                                                       \
        for (const type *b = from; count > 0; count--, a++, b++)                              \
            *a = operation == SCOREP_IPC_BAND                 ? (type)((bits)*a & (bits)*b)   \
                 : operation == SCOREP_IPC_BOR                ? (type)((bits)*a | (bits)*b)   \
                 : operation == SCOREP_IPC_SUM                ? (type)(*a + *b)               \
                 : (operation == SCOREP_IPC_MIN) == (*b < *a) ? *b                            \
                                                              : *a;                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_FOLD(fold_int8, int8_t, uint8_t)
DEFINE_FOLD(fold_uint8, uint8_t, uint8_t)
DEFINE_FOLD(fold_int32, int32_t, uint32_t)
DEFINE_FOLD(fold_uint32, uint32_t, uint32_t)
DEFINE_FOLD(fold_int64, int64_t, uint64_t)
DEFINE_FOLD(fold_uint64, uint64_t, uint64_t)
DEFINE_FOLD(fold_double, double, uint64_t)

static int reduce(const void *in, void *out, int count, SCOREP_Ipc_Datatype type, SCOREP_Ipc_Operation operation,
                  int root)
{
    static __typeof__(fold_int8) *const folds[SCOREP_IPC_NUMBER_OF_DATATYPES] = {
        fold_uint8, fold_int8,   fold_uint8, fold_int32,  fold_uint32,
        fold_int32, fold_uint32, fold_int64, fold_uint64, fold_double};
    if (own_rank() != root)
        return send_to(in, count, type, root);
    memmove(out, in, bytes_of(count, type));
    void *other = allocate(1, bytes_of(count, type));
    for (int rank = 0; rank < rank_count(); rank++) {
        if (rank != root) {
            receive_from(other, count, type, rank);
            folds[type](out, other, count, operation);
        }
    }
    free(other);
    return 0;
}

static int reduce_everywhere(const void *in, void *out, int count, SCOREP_Ipc_Datatype type,
                             SCOREP_Ipc_Operation operation)
{
    reduce(in, out, count, type, operation, 0);
    return broadcast(out, count, type, 0);
}

void add_communication(SCOREP_SubstratePluginCallbacks *callbacks)
{
    callbacks->SCOREP_Ipc_GetSize = rank_count;
    callbacks->SCOREP_Ipc_GetRank = own_rank;
    callbacks->SCOREP_Ipc_Send = send_to;
    callbacks->SCOREP_Ipc_Recv = receive_from;
    callbacks->SCOREP_Ipc_Barrier = barrier;
    callbacks->SCOREP_Ipc_Bcast = broadcast;
    callbacks->SCOREP_Ipc_Gather = gather;
    callbacks->SCOREP_Ipc_Gatherv = gather_varying;
    callbacks->SCOREP_Ipc_Allgather = gather_everywhere;
    callbacks->SCOREP_Ipc_Reduce = reduce;
    callbacks->SCOREP_Ipc_Allreduce = reduce_everywhere;
    callbacks->SCOREP_Ipc_Scatter = scatter;
    callbacks->SCOREP_Ipc_Scatterv = scatter_varying;
}
