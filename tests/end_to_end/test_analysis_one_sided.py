"""Wait states in one-sided communication, with exact values on written traces."""

import pytest

from analysing import Analysis
from trace_writer import OPERATIONS, UNDEFINED, WrittenTrace

EXCLUSIVE, SHARED = 0, 1


def with_window(size):
    trace = WrittenTrace(size)
    trace.window()
    return trace, *trace.ranks


def window_collective(rank, name, enter, leave):
    operation = OPERATIONS.index({"fence": "barrier"}.get(name, name))
    rank.call(f"MPI_Win_{name}", enter, leave, [("rma_begin", ())], [("rma_end", (operation, 3, 0, UNDEFINED, 0, 0))])


def put(rank, enter, leave, target):
    rank.call("MPI_Put", enter, leave, first=[("put", (0, target, 4, 1))])


def group_call(rank, name, enter, leave, partners):
    level = 1 if name in ("post", "start") else 3
    rank.call(f"MPI_Win_{name}", enter, leave, last=[("group_sync", (level, 0, rank.trace.group(partners)))])


def lock(rank, enter, leave, target, kind=EXCLUSIVE):
    rank.call("MPI_Win_lock", enter, leave, first=[("request_lock", (0, target, 0, kind))])


def unlock(rank, enter, leave, target):
    rank.call("MPI_Win_unlock", enter, leave, last=[("release_lock", (0, target, 0))])


def test_create_fence_and_free():
    trace, a, b = with_window(2)
    a.call("prepare", 0, 3)
    window_collective(a, "create", 3, 4)
    window_collective(b, "create", 0, 4)
    window_collective(a, "fence", 4, 4.5)
    window_collective(b, "fence", 5, 6)
    put(a, 8, 9, 1)
    window_collective(a, "fence", 11, 12)
    window_collective(b, "fence", 7, 12)
    window_collective(a, "free", 12, 15)
    window_collective(b, "free", 14, 15)
    fence = "MPI_Win_fence"
    result = Analysis(trace)
    result.expect(
        mpi_rma_wait_at_create={("MPI_Win_create", 1): 3}, mpi_rma_wait_at_free={("MPI_Win_free", 0): 2},
        mpi_rma_wait_at_fence={(fence, 1): 4}, mpi_rma_early_fence={(fence, 1): 2}, bytes_put={("MPI_Put", 0): 4},
        mpi_rma_pairsync_count={(fence, 0): 4, (fence, 1): 4},
        mpi_rma_pairsync_unneeded_count={(fence, 0): 4, (fence, 1): 3})
    assert result["delay_rma"]["prepare", 0] == 3


@pytest.mark.parametrize("blocked", ["MPI_Win_start", "MPI_Put", "MPI_Win_complete"])
def test_late_post(blocked):
    trace, origin, target = with_window(2)
    times = {"MPI_Win_start": (0, 7, 8, 9), "MPI_Put": (0, 1, 8, 9), "MPI_Win_complete": (0, 1, 2, 9)}[blocked]
    group_call(origin, "start", *times[0:2], [1])
    put(origin, *times[1:3], 1)
    group_call(origin, "complete", *times[2:4], [1])
    target.call("work", 0, 6)
    group_call(target, "post", 6, 7, [0])
    group_call(target, "wait", 8.5, 8.75, [0])
    wait = {"MPI_Win_start": 6, "MPI_Put": 5, "MPI_Win_complete": 4}[blocked]
    metric = "mpi_rma_comm_late_post" if blocked == "MPI_Put" else "mpi_rma_sync_late_post"
    result = Analysis(trace)
    result.expect(**{metric: {(blocked, 0): wait}}, delay_rma={("work", 1): wait})
    assert result["critical_path"]["work", 1] == 6


def test_early_wait_and_late_complete():
    trace, target, quick, slow = with_window(3)
    group_call(target, "post", 0, 1, [1, 2])
    group_call(target, "wait", 2, 11, [1, 2])
    for origin in quick, slow:
        group_call(origin, "start", 1, 2, [0])
    group_call(quick, "complete", 3, 4, [0])
    put(slow, 5, 6, 0)
    group_call(slow, "complete", 10, 11, [0])
    wait, complete = ("MPI_Win_wait", 0), "MPI_Win_complete"
    Analysis(trace).expect(
        mpi_rma_early_wait={wait: 8}, mpi_rma_late_complete={wait: 4},
        mpi_rma_pairsync_count={wait: 2, (complete, 1): 1, (complete, 2): 1},
        mpi_rma_pairsync_unneeded_count={wait: 1, (complete, 1): 1})


@pytest.mark.parametrize("blocked", ["MPI_Win_lock", "MPI_Put", "MPI_Win_unlock"])
def test_lock_contention(blocked):
    trace, target, holder, waiter = with_window(3)
    target.call("idle", 0, 1)
    lock(holder, 0, 1, 0)
    holder.call("work", 1, 7)
    unlock(holder, 7, 8, 0)
    times = {"MPI_Win_lock": (2, 9, 10, 11), "MPI_Put": (2, 3, 10, 11), "MPI_Win_unlock": (2, 3, 4, 11)}[blocked]
    lock(waiter, *times[0:2], 0, SHARED)
    put(waiter, *times[1:3], 0)
    unlock(waiter, *times[2:4], 0)
    wait = {"MPI_Win_lock": 6, "MPI_Put": 5, "MPI_Win_unlock": 4}[blocked]
    metric = "mpi_rma_comm_lock_competition" if blocked == "MPI_Put" else "mpi_rma_sync_lock_competition"
    result = Analysis(trace)
    result.expect(**{metric: {(blocked, 2): wait}})
    assert result.total("delay_rma") == pytest.approx(wait) and result["critical_path"]["work", 1] == 6
    assert result.total("critical_path") == 11


def test_shared_locks_do_not_contend_but_a_lock_of_all_targets_yields():
    trace, target, first, second = with_window(3)
    target.call("idle", 0, 1)
    lock(first, 0, 1, 0, SHARED)
    unlock(first, 3, 4, 0)
    lock(second, 1, 5, 0, SHARED)
    unlock(second, 5, 6, 0)
    lock(first, 7, 8, 0)
    unlock(first, 11, 12, 0)
    lock(second, 9, 13, UNDEFINED, SHARED)
    put(second, 13, 14, 0)
    unlock(second, 14, 15, UNDEFINED)
    Analysis(trace).expect(mpi_rma_sync_lock_competition={("MPI_Win_lock", 2): 3})


@pytest.mark.parametrize("blocked, metric", [("MPI_Win_flush", "sync"), ("MPI_Put", "comm")])
def test_wait_for_progress(blocked, metric):
    trace, target, origin = with_window(2)
    target.call("work", 0, 8)
    target.collective("MPI_Barrier", 8, 12)
    lock(origin, 0, 1, 0)
    put(origin, 1, 9 if blocked == "MPI_Put" else 2, 0)
    origin.call("MPI_Win_flush", 9 if blocked == "MPI_Put" else 2, 9.5)
    unlock(origin, 10, 11, 0)
    origin.collective("MPI_Barrier", 11, 12)
    Analysis(trace).expect(mpi_barrier_wait={("MPI_Barrier", 0): 3},
                           **{f"mpi_rma_{metric}_wait_for_progress": {(blocked, 1): 7 if blocked == "MPI_Put" else 6}})
