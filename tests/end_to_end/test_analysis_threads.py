"""OpenMP, Pthreads, samples, counters and devices, with exact values on written traces."""

import pytest

from analysing import Analysis
from thread_programs import BARRIER, PARALLEL, parallel, with_threads
from trace_writer import ABSOLUTE, ACCUMULATED, METRIC, OPENMP, PTHREAD, RELATIVE, STREAM, USER, WrittenTrace

REGION, AT_BARRIER = f"main/{PARALLEL}", f"main/{PARALLEL}/{BARRIER}"


def test_fork_barrier_join_and_idle_workers():
    trace, threads = with_threads(3)
    with threads[0].region("main", 0, 16), parallel(threads, trace.team(threads), 2, 15, start=3, end=13):
        for thread, arrival in zip(threads, (5, 12, 8)):
            thread.call("work", 3, arrival)
            thread.call(BARRIER, arrival, 13)
    each = [0, (0, 1), (0, 2)]
    Analysis(trace).expect(
        omp_ibarrier_wait={(AT_BARRIER, 0): 7, (AT_BARRIER, (0, 2)): 4}, omp_fork={(REGION, at): 1 for at in each},
        omp_management={(REGION, at): 3 for at in each}, delay_ompbarrier={(f"{REGION}/work", (0, 1)): 11},
        delay_ompidle={("main", 0): 6},
        critical_path={("main", 0): 3, (REGION, (0, 1)): 1, (f"{REGION}/work", (0, 1)): 9, (AT_BARRIER, 0): 1,
                       (REGION, 0): 2})


def wait_that_passes_cost_back(size):
    """A worker delays its master, which delays the other ranks in a barrier. The ranks last met in a message."""
    trace = WrittenTrace(size)
    threads = [trace.ranks[0], trace.add_location(0)]
    for rank in trace.ranks:
        rank.enter(0, "main")
        rank.call("MPI_Init", 0, 1)
    trace.ranks[1].recv(1, 2, 0)
    threads[0].send(2, 2, 1)
    with parallel(threads, trace.team(threads), 2, 8):
        threads[1].call("work", 2, 8)
        for thread, arrival in zip(threads, (2, 8)):
            thread.call(BARRIER, arrival, 8)
    for rank in trace.ranks:
        rank.collective("MPI_Barrier", 2 if rank.rank == 1 else 8 - rank.rank / 1e6, 9)
        rank.call("MPI_Finalize", 9, 10)
        rank.leave(10, "main")
    return trace


@pytest.mark.parametrize("size", [2, 3])
def test_a_collective_passes_cost_back_to_a_team(size):
    """Scalasca loses this cost."""
    costs = Analysis(wait_that_passes_cost_back(size))["delay_barrier_longterm"]
    assert costs == pytest.approx({(f"{REGION}/work", (0, 1)): 6}, abs=1e-5)


def test_nested_and_varying_teams():
    """Threads 1 and 2 take turns at being each other's master."""
    trace, (main, one, two) = with_threads(3)

    def uneven(threads, start):
        for delay, thread in enumerate(threads):
            thread.call(BARRIER, start + delay, start + 3)

    with main.region("main", 0, 30):
        for outer, inner, start in ([main, one], [one, two], 1), ([main, two], [two, one], 11):
            with parallel(outer, trace.team(outer), start, start + 9):
                with inner[0].region("inner", start + 1, start + 6):
                    with parallel(inner, trace.team(inner), start + 2, start + 5):
                        uneven(inner, start + 2)
                uneven(outer, start + 6)
        with parallel([main, one, two], trace.team([main, one, two]), 21, 24):
            uneven([main, one, two], 21)
    nested = f"{REGION}/inner/{PARALLEL}/{BARRIER}"
    result = Analysis(trace)
    result.expect(omp_ibarrier_wait={(nested, (0, 1)): 1, (nested, (0, 2)): 1, (AT_BARRIER, 0): 4,
                                     (AT_BARRIER, (0, 1)): 1})
    assert result["visits"][nested, (0, 1)] == 2 and result.total("critical_path") == 30
    assert not result.warnings


def test_teams_as_eztrace_writes_them():
    """Regions have no paradigm, threads are made after the fork, and the team ends inside the parallel region."""
    trace, (main, worker) = with_threads(2)
    trace.region_kinds = {"": (USER, 1)}
    team, barrier = trace.team([main, worker]), "OpenMP barrier"
    main.event(0, "fork", OPENMP, 2)
    main.call("pthread_create", 0, 3)
    for thread, start, arrival, end in (main, 3, 4, 8), (worker, 2, 7, 10):
        thread.event(start, "team_begin", team)
        with thread.region("OpenMP Parallel", start, end):
            thread.call(barrier, arrival, 8)
            thread.event(end, "team_end", team)
    main.event(11, "join", OPENMP)
    result = Analysis(trace)
    result.expect(omp_ebarrier_wait={(f"OpenMP Parallel/{barrier}", 0): 3},
                  omp_management={("OpenMP Parallel", 0): 3, ("OpenMP Parallel", (0, 1)): 1})
    assert not result.warnings and "Clocks" not in result.output


def test_running_a_task_in_a_barrier_is_not_waiting():
    trace, threads = with_threads(2)
    team = trace.team(threads)
    with threads[0].region("main", 0, 13), parallel(threads, team, 0, 13):
        for number, (thread, enter, start, end) in enumerate(zip(threads, (3, 1), (3, 2), (6, 12))):
            with thread.region(BARRIER, enter, 13):
                thread.event(start, "task_switch", team, 0, number + 1)
                with thread.region("!$omp task", start, end):
                    thread.call("work", start, end)
                thread.event(end, "task_complete", team, 0, number + 1)
                thread.event(13 - number, "task_switch", team, number, 0)
    result = Analysis(trace)
    result.expect(omp_ibarrier_wait={(AT_BARRIER, 0): 6, (AT_BARRIER, (0, 1)): 1})
    time, work = result["time"], "TASKS/!$omp task/work"
    assert (time[work, 0], time[f"{AT_BARRIER}/!$omp task", 0], time[AT_BARRIER, 0]) == (3, 3, 7)
    assert result["critical_path"][work, (0, 1)] == 10 and result.total("critical_path") == 13


def test_a_task_that_is_interrupted_by_another():
    trace, (main,) = with_threads(1)
    team = trace.team([main])
    with main.region("main", 0, 10), parallel([main], team, 0, 10):
        main.event(1, "task_switch", team, 0, 1)
        with main.region("!$omp task outer", 1, 9):
            main.event(2, "task_switch", team, 0, 2)
            main.call("!$omp task inner", 2, 5)
            main.event(5, "task_switch", team, 0, 1)
            main.event(6, "task_switch", team, 0, 0)
            main.event(8, "task_switch", team, 0, 1)
        main.event(9, "task_switch", team, 0, 0)
    result = Analysis(trace)
    assert result["time"] == {(REGION, 0): 4, **{(f"{above}/!$omp task {name}", 0): 3
                                                 for above in (REGION, "TASKS") for name in ("outer", "inner")}}
    assert result["visits"][f"{REGION}/!$omp task outer", 0] == 1 and not result.warnings


def test_cost_runs_back_along_a_chain_of_lock_holders():
    trace, threads = with_threads(3)
    with threads[0].region("main", 0, 12), parallel(threads, trace.team(threads), 0, 12):
        for order, thread in enumerate(threads):
            with thread.region("!$omp critical", 0, 4 * order + 4):
                thread.event(4 * order, "acquire", OPENMP, 5, order + 1)
                thread.call("update", 4 * order, 4 * order + 4)
                thread.event(4 * order + 4, "release", OPENMP, 5, order + 1)
            thread.call(BARRIER, 4 * order + 4, 12)
    critical, update = f"{REGION}/!$omp critical", f"{REGION}/!$omp critical/update"
    Analysis(trace).expect(
        omp_lock_contention_critical={(critical, (0, 1)): 4, (critical, (0, 2)): 8},
        omp_ibarrier_wait={(AT_BARRIER, 0): 8, (AT_BARRIER, (0, 1)): 4},
        delay_lock={(update, 0): 4, (update, (0, 1)): 4}, delay_lock_longterm={(update, 0): 4},
        critical_path={(update, at): 4 for at in (0, (0, 1), (0, 2))})


def test_a_lock_is_blamed_on_the_work_under_it():
    trace, (holder, waiter) = with_threads(2)
    with holder.region("main", 0, 16), parallel([holder, waiter], trace.team([holder, waiter]), 0, 16):
        holder.call("prepare", 0, 8)
        waiter.call("update", 0, 9)
        for order, (thread, arrival, start) in enumerate([(holder, 8, 8), (waiter, 9, 12)], 1):
            with thread.region("!$omp critical", arrival, start + 4):
                thread.event(start, "acquire", OPENMP, 5, order)
                thread.call("update", start, start + 4)
                thread.event(start + 4, "release", OPENMP, 5, order)
            thread.call(BARRIER, start + 4, 16)
    assert Analysis(trace)["delay_lock"] == pytest.approx({(f"{REGION}/!$omp critical/update", 0): 3})


def test_mutex_condition_and_join():
    trace, (main, child) = with_threads(2)
    contingent = trace.team([main, child], PTHREAD)
    with main.region("main", 0, 21):
        main.call("pthread_create", 1, 2, first=[("thread_create", (contingent, 1))])
        main.call("pthread_mutex_lock", 3, 5, last=[("acquire", (PTHREAD, 0, 2))])
        main.call("produce", 5, 10)
        main.call("pthread_mutex_unlock", 10, 11, first=[("release", (PTHREAD, 0, 2))])
        main.call("pthread_join", 11, 20, last=[("thread_wait", (contingent, 1))])
    child.event(1, "thread_begin", contingent, 1)
    child.call("pthread_mutex_lock", 1, 2, last=[("acquire", (PTHREAD, 0, 1))])
    child.call("prepare", 2, 4)
    child.call("pthread_cond_wait", 4, 11, [("release", (PTHREAD, 0, 1))], [("acquire", (PTHREAD, 0, 3))])
    child.call("consume", 11, 19)
    child.event(19, "thread_end", contingent, 1)
    result = Analysis(trace)
    result.expect(pthread_lock_contention_mutex_lock={("main/pthread_mutex_lock", 0): 1},
                  pthread_lock_contention_conditional={("THREADS/pthread_cond_wait", (0, 1)): 6},
                  pthread_join_wait={("main/pthread_join", 0): 8}, delay_ompidle={})
    assert result["delay_thread_join"]["THREADS/consume", (0, 1)] == pytest.approx(8 * 8 / 9)
    path = result["critical_path"]
    assert (path["main/produce", 0], path["THREADS/consume", (0, 1)], sum(path.values())) == (5, 8, 21)


def test_samples_and_unwound_calls():
    trace = WrittenTrace(2)
    a, b = trace.ranks
    main = trace.context("main")
    solve, other_line = trace.context("solve", main), trace.context("solve", main)
    recv = trace.context("MPI_Recv", other_line)
    a.event(0, "sample", main, 2, 0)
    a.event(1, "sample", solve, 2, 0)
    a.event(3, "sample", other_line, 1, 0)
    a.event(4, "context_enter", recv, 2)
    a.event(9, "recv", 1, 0, 0, 8)
    a.event(9, "context_leave", recv)
    a.event(10, "sample", solve, 2, 0)
    a.event(12, "sample", main, 1, 0)
    b.send(8, 9, 0)
    result = Analysis(trace)
    at = "main/solve/MPI_Recv"
    result.expect(mpi_latesender={(at, 0): 4}, hits={("main", 0): 2, ("main/solve", 0): 3},
                  time={("main", 0): 1, ("main/solve", 0): 6, (at, 0): 5, ("MPI_Send", 1): 1},
                  visits={("main", 0): 1, ("main/solve", 0): 2, (at, 0): 1, ("MPI_Send", 1): 1})
    assert not result.warnings


def test_counters_devices_and_metric_locations():
    trace = WrittenTrace(1)
    main, stream, sensor = trace.ranks[0], trace.add_location(0, STREAM), trace.add_location(0, METRIC)
    cycles, power, faults = (trace.counter(*one) for one in
                             [("PAPI_TOT_CYC", ACCUMULATED), ("power [W]", ABSOLUTE), ("time", RELATIVE)])
    main.event(0, "program_begin", trace.string("/bin/app"), 0)
    for time, action, name in (0, main.enter, "main"), (1, main.enter, "work"), (4, main.leave, "work"), \
                              (6, main.leave, "main"):
        main.event(time, "metric", cycles, 1, 4, 2**63 + 100 * time)
        action(time, name)
    main.event(6, "program_end", 0)
    stream.call("kernel", 2, 3)
    stream.call("kernel", 4, 5)
    for time, value in enumerate([70, 90, 80]):
        sensor.event(time, "metric", power, 1, 4, value)
        sensor.event(time, "metric", faults, 1, 4, value)
    result = Analysis(trace)
    assert result["PAPI_TOT_CYC"] == {("app/main", 0): 300, ("app/main/work", 0): 300}
    assert result["power__W_"] == {("app", (0, 2)): 90}
    assert [result[name] for name in result.cube.metrics if name.startswith("time_")] == [{("app", (0, 2)): 240}]
    assert result["time"] == {("app/main", 0): 3, ("app/main/work", 0): 3, ("app/KERNELS/kernel", (0, 1)): 2}
