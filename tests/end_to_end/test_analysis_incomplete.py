"""Traces with parts missing, wrong clocks and measurement overhead; and input that is no trace."""

import os
import random
import shutil
from pathlib import Path

import pytest

from analysing import WAIT_METRICS, Analysis
from harness import run
from trace_writer import EVENTS, OPENMP, UNDEFINED, WrittenTrace, ticks

ON, OFF = 1, 2


def rounds(count=4, lost_send=None, lost_recv=None):
    """In each round, rank 0 waits 3 s for rank 1's message, and both wait 1 s for rank 2 in a barrier."""
    trace = WrittenTrace(3)
    a, b, c = trace.ranks
    for rank in trace.ranks:
        rank.enter(0, "main")
    for number in range(count):
        start = 10 * number
        if number != lost_recv:
            a.recv(start + 1, start + 5, 1)
        if number != lost_send:
            b.send(start + 4, start + 5, 0)
        for rank in trace.ranks:
            rank.collective("MPI_Barrier", start + (7 if rank is c else 6), start + 8)
    for rank in trace.ranks:
        rank.leave(10 * count, "main")
    return trace


def waits(messages, barriers):
    return {"mpi_latesender": {("main/MPI_Recv", 0): 3 * messages} if messages else {},
            "mpi_barrier_wait": {("main/MPI_Barrier", rank): barriers for rank in (0, 1) if barriers}}


def test_cut_file():
    trace = rounds()
    folder = trace.write()
    os.truncate(folder / "traces/1.evt", 18 + sum(map(len, trace.ranks[1].records[:15])) + 5)
    result = Analysis(folder)
    result.expect(**waits(2, 2))
    assert result.left_out() == {"locations whose events": 1, "regions that were": 1, "receives without a": 2,
                                 "collective operations that": 2}
    assert "traces/1.evt: the file is cut short" in result.warnings and "15 of 30 events were read" in result.warnings
    assert "The trace is incomplete" in run(["square", folder]).stdout


@pytest.mark.parametrize("rank, messages", [(2, 4), (1, 0)])
def test_missing_rank(rank, messages):
    folder = rounds().write()
    (folder / f"traces/{rank}.evt").unlink()
    result = Analysis(folder)
    result.expect(**waits(messages, 0))
    assert f"rank {rank}: cannot read experiment/traces/{rank}.evt: No such file" in result.warnings


def test_a_lost_send_puts_its_channel_in_doubt():
    result = Analysis(rounds(lost_send=1))
    result.expect(**waits(0, 4))
    assert result.left_out() == {"receives without a": 1, "messages whose match": 3}
    assert "0: messages from rank 1 with tag 0 on communicator 0: 3 sent, 4 received, 0 analysed" in result.warnings


def test_a_message_that_is_never_received():
    result = Analysis(rounds(lost_recv=3))
    result.expect(**waits(3, 4))
    assert result.left_out() == {"sends without a": 1}


def test_a_receive_that_the_trace_does_not_show():
    trace = WrittenTrace(2)
    a, b = trace.ranks
    for start in 0, 10, 20:
        b.send(start + 4, start + 5, 0)
    a.recv(1, 5, 1)
    a.call("MPI_Mrecv", 6, 7)
    a.recv(8, 25, 1)
    Analysis(trace).expect(mpi_latesender={("MPI_Recv", 0): 3})


def test_a_lost_collective_puts_its_communicator_in_doubt():
    trace = rounds()
    del trace.ranks[2].records[5:9]
    result = Analysis(trace)
    result.expect(**waits(4, 0))
    assert result.left_out() == {"collective operations that": 1, "collective operations whose": 3}


@pytest.mark.parametrize("silent_ranks, analysed", [([0, 1, 2], 3), ([1], 1)])
def test_recording_switched_off(silent_ranks, analysed):
    trace = rounds()
    for rank in silent_ranks:
        location = trace.ranks[rank]
        per_round = (len(location.records) - 2) // 4
        rest = location.records[1 + 2 * per_round:]
        del location.records[1 + per_round:]
        location.event(10, "recording", OFF)
        location.event(20, "recording", ON)
        location.records += rest
    result = Analysis(trace)
    result.expect(**waits(analysed, analysed))
    assert result["time"]["main/MEASUREMENT OFF", 1] == 10
    assert result.left_out()["times that recording"] == len(silent_ranks)


def test_unbalanced_regions():
    trace = WrittenTrace(1)
    main = trace.ranks[0]
    main.enter(0, "main")
    main.leave(1, "never_entered")
    with main.region("outer", 2, 6):
        main.enter(3, "never_left")
    main.call("last", 7, 8)
    result = Analysis(trace)
    assert result["time"] == {("main", 0): 3, ("main/outer", 0): 1, ("main/outer/never_left", 0): 3,
                              ("main/last", 0): 1}
    assert result.left_out() == {"regions that were": 2, "exits from a": 1}


def test_a_worker_whose_master_is_missing():
    trace = WrittenTrace(1)
    threads = [trace.ranks[0], trace.add_location(0)]
    team = trace.team(threads)
    threads[0].event(0, "fork", OPENMP, 2)
    for thread in threads:
        thread.event(1, "team_begin", team)
        with thread.region("!$omp parallel", 1, 5):
            thread.call("!$omp barrier", 2, 5)
        thread.event(5, "team_end", team)
    folder = trace.write()
    (folder / "traces/0.evt").unlink()
    result = Analysis(folder)
    result.expect(time={("!$omp parallel", (0, 1)): 1, ("!$omp parallel/!$omp barrier", (0, 1)): 3})
    assert result.left_out() == {"locations whose events": 1, "visits to parallel": 1, "visits to OpenMP": 1}


@pytest.mark.parametrize("overhead", ["flush before", "flush inside", "checkpoint"])
def test_the_measurement_takes_the_blame_for_its_own_time(overhead):
    trace = WrittenTrace(2)
    a, b = trace.ranks
    with a.region("main", 0, 11):
        a.recv(2, 11, 1)
    with b.region("main", 0, 11):
        if overhead == "checkpoint":
            b.call("CHECKPOINT", 2, 10)
        if overhead == "flush before":
            b.event(2, "flush", ticks(10))
        if overhead == "flush inside":
            with b.region("MPI_Send", 2, 11):
                b.event(2, "flush", ticks(10))
                b.event(2, "send", 0, 0, 0, 8)
        else:
            b.send(10, 11, 0)
    result = Analysis(trace)
    culprit = {"flush before": "main/TRACE BUFFER FLUSH", "flush inside": "main/MPI_Send/TRACE BUFFER FLUSH",
               "checkpoint": "main/CHECKPOINT"}[overhead]
    result.expect(mpi_latesender={("main/MPI_Recv", 0): 8}, delay_latesender={(culprit, 1): 8})
    assert "The measurement itself, by writing its buffers or checkpoints, caused 8 s" in result.output


def test_clock_correction():
    """The receive moves 2 s ahead. Before it, the clock may gain 1%; after it, it loses 0.001%."""
    trace = WrittenTrace(2)
    a, b = trace.ranks
    b.send(112, 113, 0)
    with a.region("main", 0, 100_200):
        a.call("MPI_Start", 0, 0)
        a.call("before", 0, 100)
        a.recv(100, 110, 1)
        a.call("after", 110, 100_110)
        a.call("MPI_Start", 100_110, 100_110)
    plain = Analysis(trace, "--no-time-correct")
    plain.expect(mpi_latesender={("main/MPI_Recv", 0): 10})
    assert "1 clock violations were not corrected" in plain.output
    result = Analysis(trace)
    assert "1 clock violations; timestamps were corrected by up to 2 s, and 0 violations remain" in result.output
    result.expect(mpi_latesender={("main/MPI_Recv", 0): 10.1})
    assert (result["time"]["main/before", 0], result["time"]["main/after", 0]) == pytest.approx((101, 99_999))


def test_matches_that_contradict_each_other_do_not_hang():
    trace = WrittenTrace(2)
    for rank in trace.ranks:
        for start in 0, 10:
            rank.recv(start + 1, start + 2, 1 - rank.rank)
            rank.send(start + 3, start + 4, 1 - rank.rank)
    assert "4 clock violations;" in Analysis(trace).output
    assert Analysis(trace, "--no-time-correct").total("mpi_latesender") == 4


def test_damaged_files_never_stop_the_analysis():
    seed = random.Random(1)
    for _ in range(40):
        folder = rounds().write()
        victim = folder / f"traces/{seed.randrange(3)}.evt"
        data = bytearray(victim.read_bytes())
        for _ in range(seed.randint(1, 6)):
            data[seed.randrange(len(data))] = seed.choice([0, 1, 255, seed.randrange(90)])
        victim.write_bytes(data)
        result = Analysis(folder)
        assert result.total(*WAIT_METRICS) <= result.total("time")


def test_a_wild_timestamp_ends_its_location():
    trace = rounds()
    records = trace.ranks[1].records
    records[15] = records[15][:6] + b"\1" + records[15][7:]
    result = Analysis(trace)
    result.expect(**waits(2, 2))
    assert "a timestamp lies far beyond the end of the run" in result.warnings and result.total("time") < 120


def event_soup(seed):
    """Well-formed events that make no sense together."""
    dice, trace = random.Random(seed), WrittenTrace(3)
    threads = [trace.ranks[0], trace.add_location(0), trace.add_location(0)]
    trace.team(threads), trace.team(threads[1:]), trace.intercommunicator([0], [1, 2]), trace.window(), trace.window(3)
    names = """f MPI_Init MPI_Finalize MPI_Send MPI_Recv MPI_Wait MPI_Test MPI_Iprobe MPI_Probe MPI_Barrier MPI_Comm_dup
        MPI_Neighbor_alltoall MPI_Win_post MPI_Win_start MPI_Win_complete MPI_Win_wait MPI_Win_flush pthread_cond_wait
        pthread_join""".split() + ["!$omp parallel", "!$omp barrier", "!$omp critical", "!$omp task"]
    for number in range(4):
        trace.context(dice.choice(names), dice.choice([UNDEFINED, *range(number)]))
    trace.counter("counter", 0)
    kinds, names = dice.sample(sorted(EVENTS), dice.randint(2, 12)), dice.sample(names, dice.randint(2, 8))
    kinds += ["fork", "join", "team_begin", "team_end"] * (seed % 2)
    for location in trace.locations:
        stack = []
        for time in sorted(dice.randrange(100) for _ in range(300)):
            action = dice.choice(["enter", "leave", dice.choice(kinds)])
            if action == "enter":
                stack.append(dice.choice(names))
                location.enter(time, stack[-1])
            elif action == "leave":
                location.leave(time, stack.pop() if stack and dice.random() < 0.95 else dice.choice(names))
            else:
                location.event(time, action, *(ticks(time + 2) if kind == "T" else dice.choice([0, 0, 0, 1, 1, 2, 3, 9])
                                               for kind in EVENTS[action][1]))
    return trace


@pytest.mark.parametrize("seed", range(40))
def test_senseless_events_never_stop_the_analysis(seed):
    result = Analysis(event_soup(seed))
    assert 0 <= result.total(*WAIT_METRICS) <= result.total("time") + result.total("critical_path") < 1e6


def test_deep_recursion_and_odd_names():
    trace = WrittenTrace(1)
    name = "<f>\udcff\n"
    for time in range(100_000):
        trace.ranks[0].enter(time, name)
    for time in range(100_000, 200_000):
        trace.ranks[0].leave(time, name)
    result = Analysis(trace)
    assert len(result.cube.nodes) == 100_000 and result.cube.stored_rows("time")[result.cube.roots[0]] == (199_999,)


@pytest.mark.parametrize("spoil, arguments, complaint", [
    (None, "", "expected one experiment directory"),
    (None, "--fast experiment", "unknown option --fast"),
    (None, "--threads 0 experiment", "--threads 0: expected a number"),
    (None, "elsewhere", "cannot read elsewhere: No such file"),
    (None, "experiment/traces", "there is no trace in experiment/traces"),
    (None, "experiment/traces.def", "is neither an experiment directory nor the .otf2 file"),
    (lambda: Path("experiment/traces.otf2").write_text("text"), "experiment", "is not the anchor file of an OTF2"),
    (lambda: os.unlink("experiment/traces.def"), "experiment", "cannot read the definitions in experiment/traces.def"),
    (lambda: os.truncate("experiment/traces.def", 150), "experiment", "cannot read the definitions"),
    (lambda: shutil.rmtree("experiment/traces"), "experiment", "has no events that can be read"),
])
def test_bad_input_is_refused_and_keeps_the_earlier_result(spoil, arguments, complaint):
    earlier = (Analysis(rounds()).folder / "scout.cubex").read_bytes()
    if spoil:
        spoil()
    assert complaint in run(f"scout {arguments}", status=1).stderr
    assert Path("experiment/scout.cubex").read_bytes() == earlier
