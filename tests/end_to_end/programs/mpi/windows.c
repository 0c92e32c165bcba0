/* One-sided communication between two ranks, which both do the same. */
#include "common.h"

#define AT(count, offset) peer, offset, count, MPI_INT, window

static void fences(void)
{
    MPI_Win window;
    static int exposed[64];
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 1, MPI_INT, AT(1, 0));
    MPI_Get(in, 2, MPI_INT, AT(2, 8));
    MPI_Accumulate(out, 3, MPI_INT, rank, 16, 3, MPI_INT, MPI_SUM, window);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* The second group gets the handle of the first. */
static void groups(MPI_Win window)
{
    MPI_Group all, one;
    MPI_Comm_group(WORLD, &all);
    for (int round = 0; round < 2; round++) {
        int target = round ? rank : peer;
        MPI_Group_incl(all, 1, &target, &one);
        MPI_Win_post(one, 0, window);
        MPI_Win_start(one, 0, window);
        MPI_Group_free(&one);
        MPI_Put(out, 2, MPI_INT, target, 0, 2, MPI_INT, window);
        MPI_Win_complete(window);
        for (int is_over = 0; round && !is_over;)
            MPI_Win_test(window, &is_over);
        if (!round)
            MPI_Win_wait(window);
    }
    MPI_Barrier(WORLD);
}

static void locks(MPI_Win window)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Put(out, 1, MPI_INT, AT(1, 0));
    MPI_Win_flush_local(peer, window);
    MPI_Put(out, 2, MPI_INT, AT(2, 8));
    MPI_Win_flush(peer, window);
    MPI_Get(in, 3, MPI_INT, AT(3, 0));
    MPI_Win_unlock(peer, window);
    MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
    MPI_Win_unlock(peer, window);
    MPI_Barrier(WORLD);
}

static void atomics(MPI_Win window)
{
    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(out, in, MPI_INT, peer, 0, MPI_SUM, window);
    MPI_Win_flush_local_all(window);
    MPI_Compare_and_swap(out, &out[1], in, MPI_INT, peer, 1, window);
    MPI_Win_flush_all(window);
    MPI_Get_accumulate(out, 2, MPI_INT, in, 2, MPI_INT, peer, 8, 2, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(out, 2, MPI_INT, &in[8], 2, MPI_INT, peer, 8, 2, MPI_INT, MPI_NO_OP, window);
    MPI_Win_sync(window);
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
}

static void with_requests(MPI_Win window)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Win_lock_all(0, window);
    MPI_Rput(out, 1, MPI_INT, AT(1, 0), &requests[0]);
    MPI_Rget(in, 2, MPI_INT, AT(2, 8), &requests[1]);
    MPI_Raccumulate(out, 3, MPI_INT, peer, 16, 3, MPI_INT, MPI_SUM, window, &requests[2]);
    MPI_Rget_accumulate(out, 4, MPI_INT, &in[8], 4, MPI_INT, peer, 24, 4, MPI_INT, MPI_SUM, window, &requests[3]);
    MPI_Wait(&requests[1], IGNORE);
    MPI_Waitall(4, requests, statuses);
    MPI_Win_unlock_all(window);
}

static void other_windows(void)
{
    MPI_Win window;
    void *memory;
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, in, sizeof in);
    MPI_Win_detach(window, in);
    MPI_Win_free(&window);
    MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_SELF, &memory, &window);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    fences();
    MPI_Win window;
    int *exposed;
    MPI_Win_allocate(sizeof in, sizeof(int), MPI_INFO_NULL, WORLD, &exposed, &window);
    groups(window);
    locks(window);
    atomics(window);
    with_requests(window);
    MPI_Win_free(&window);
    other_windows();
    return MPI_Finalize();
}
