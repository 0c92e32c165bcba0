"""Wait states in messages and collectives, with exact values on written traces."""

import pytest

from analysing import Analysis
from trace_writer import OPERATIONS, ROOT_SELF, ROOT_THIS_GROUP, UNDEFINED, USER, WrittenTrace


def chain_of_three():
    trace = WrittenTrace(3)
    a, b, c = trace.ranks
    for rank in trace.ranks:
        rank.enter(0, "main")
        rank.call("MPI_Init", 1, 10)
    a.call("work", 10, 40)
    a.send(40, 41, 1)
    a.collective("MPI_Reduce", 41, 62, root=0)
    b.call("work", 10, 20)
    b.recv(20, 42, 0)
    b.send(42, 43, 2)
    b.collective("MPI_Reduce", 43, 44, root=0, received=0)
    c.call("work", 10, 15)
    c.recv(15, 44, 1)
    c.call("tail", 44, 60)
    c.collective("MPI_Reduce", 60, 61, root=0, received=0)
    for rank, time in zip(trace.ranks, (62, 44, 61)):
        rank.call("MPI_Finalize", time, 70)
        rank.leave(71, "main")
    return trace


def test_chain_gives_scalascas_values():
    result = Analysis(chain_of_three())
    work, recv, tail = "main/work", "main/MPI_Recv", "main/tail"
    result.expect(
        mpi_latesender={(recv, 1): 20, (recv, 2): 27}, mpi_earlyreduce={("main/MPI_Reduce", 0): 19},
        mpi_finalize_wait={("main/MPI_Finalize", 1): 18, ("main/MPI_Finalize", 2): 1},
        delay_latesender={(work, 0): 20, (work, 1): 5, (recv, 1): 2}, delay_latesender_longterm={(work, 0): 20},
        mpi_wait_indirect_latesender={(recv, 2): 20}, mpi_wait_propagating_ls={(recv, 1): 20},
        critical_path={("main/MPI_Init", 0): 9, (work, 0): 30, (recv, 1): 2, (recv, 2): 2, (tail, 2): 16,
                       ("main/MPI_Reduce", 0): 2},
        bytes_sent={("main/MPI_Send", 0): 8, ("main/MPI_Send", 1): 8}, mpi_cls_count={(recv, 1): 1, (recv, 2): 1})
    assert result["delay_n21"] == pytest.approx({(recv, 2): 0.84, (tail, 2): 6.76}, abs=0.01)
    assert result["delay_n21_longterm"] == pytest.approx({(work, 0): 8.44, (work, 1): 2.11, (recv, 1): 0.84}, abs=0.01)
    assert result["critical_imbalance_impact"] == pytest.approx(
        {(work, 0): 30.43, (recv, 1): 2.26, (recv, 2): 2.26, (tail, 2): 18.69, ("main/MPI_Reduce", 0): 1.36}, abs=0.01)
    assert not result.warnings


def test_statistics_name_the_worst_instance_of_each_call_path():
    result = Analysis(chain_of_three())
    lines = result.statistics.splitlines()
    assert lines[1].split() == "mpi_latesender 2 23.5000000 23.5000000 20.0000000000 27.0000000000 47.0000000000 " \
                               "12.2500000000".split()
    node = next(node for node in result.cube.nodes if result.path(node) == "main/MPI_Recv")
    assert lines[2:4] == [f"- cnode {node.get('id')} enter: 15.0000000000 exit: 44.0000000000 duration: 27.0000000000 "
                          "rank: 2", ""]


def test_options_leave_out_their_parts():
    trace = WrittenTrace(2)
    trace.ranks[0].send(0, 5, 1, name="MPI_Ssend")
    trace.ranks[1].recv(4, 5, 0)
    assert Analysis(trace)["mpi_latereceiver"] == {("MPI_Ssend", 0): 4}
    single = Analysis(trace, "--single-pass", "--no-statistics")
    assert not single["mpi_latereceiver"] and single.statistics is None
    assert not {"critical_path", "delay_latesender"} & set(single.cube.metrics)
    assert {"critical_path"} == {"critical_path", "delay_n2n"} & set(Analysis(trace, "--no-rootcause").cube.metrics)
    assert {"delay_n2n"} == {"critical_path", "delay_n2n"} & set(Analysis(trace, "--no-critical-path").cube.metrics)


def test_wrong_order():
    trace = WrittenTrace(3)
    a, b, c = trace.ranks
    b.send(0, 1, 0, tag=1)
    b.send(5, 6, 0, tag=2, size=0)
    c.send(7, 8, 0)
    b.send(12, 13, 0, tag=3)
    a.recv(2, 6, 1, tag=2, size=0)
    a.recv(6, 7, 1, tag=1)
    a.recv(8, 13, 1, tag=3)
    a.recv(13, 14, 2)
    at = ("MPI_Recv", 0)
    Analysis(trace).expect(mpi_latesender={at: 7}, mpi_latesender_wo={at: 7}, mpi_lswo_same={at: 3},
                           mpi_lswo_different={at: 4}, mpi_slswo_count={at: 1}, mpi_clswo_count={at: 1})


def test_one_receive_shows_two_waits_to_be_in_the_wrong_order():
    """Scalasca files both under the call path and the source of the first."""
    trace = WrittenTrace(3)
    a, b, c = trace.ranks
    b.send(0, 1, 0, tag=1)
    b.send(5, 6, 0, tag=2)
    c.send(10, 11, 0)
    with a.region("first", 2, 6):
        a.recv(2, 6, 1, tag=2)
    a.recv(6, 11, 2)
    a.recv(11, 12, 1, tag=1)
    Analysis(trace).expect(mpi_latesender={("first/MPI_Recv", 0): 3, ("MPI_Recv", 0): 4},
                           mpi_lswo_same={("first/MPI_Recv", 0): 3}, mpi_lswo_different={("MPI_Recv", 0): 4})


def test_receives_match_in_the_order_of_posting():
    """Scalasca matches in the order of completion, and so finds no wait here."""
    trace = WrittenTrace(2)
    a, b = trace.ranks
    b.send(3, 4, 0)
    b.send(9, 10, 0)
    a.irecv(0, 1, request=1)
    a.irecv(1, 2, request=2)
    a.call("MPI_Wait", 4, 10, last=[("irecv", (1, 0, 0, 8, 2))])
    a.call("MPI_Wait", 10, 11, last=[("irecv", (1, 0, 0, 8, 1))])
    Analysis(trace).expect(mpi_latesender={("MPI_Wait", 0): 5})


def test_cancelled_requests_are_skipped():
    trace = WrittenTrace(2)
    a, b = trace.ranks
    b.call("MPI_Isend", 0, 1, first=[("isend", (0, 0, 0, 8, 1))])
    b.call("MPI_Wait", 1, 2, last=[("cancelled", (1,))])
    b.send(8, 9, 0)
    a.irecv(0, 1, request=1)
    a.call("MPI_Wait", 1, 2, last=[("cancelled", (1,))])
    a.recv(3, 9, 1)
    result = Analysis(trace)
    result.expect(mpi_latesender={("MPI_Recv", 0): 5})
    assert not result.warnings


def late_message():
    trace = WrittenTrace(2)
    trace.ranks[1].call("work", 0, 10)
    trace.ranks[1].send(10, 11, 0)
    return trace, trace.ranks[0]


def test_blocking_probe():
    trace, a = late_message()
    a.call("MPI_Probe", 0, 11)
    a.recv(11, 12, 1)
    Analysis(trace).expect(mpi_probe_wait={("MPI_Probe", 0): 10}, delay_probe={("work", 1): 10},
                           critical_path={("work", 1): 10, ("MPI_Probe", 0): 1, ("MPI_Recv", 0): 1})


def test_blocking_probe_long_before_its_receive():
    trace, a = late_message()
    a.call("MPI_Probe", 0, 11)
    a.call("MPI_Probe", 11, 12)
    a.call("MPI_Probe", 12, 13)
    a.recv(13, 14, 1)
    Analysis(trace).expect(mpi_probe_wait={("MPI_Probe", 0): 10})


def test_matched_probe():
    trace, a = late_message()
    a.call("MPI_Mprobe", 3, 11, last=[("irecv_request", (1,))])
    a.call("MPI_Start", 11, 12)
    a.call("MPI_Mrecv", 12, 13, last=[("irecv", (1, 0, 0, 8, 1))])
    Analysis(trace).expect(mpi_probe_wait={("MPI_Mprobe", 0): 7})


def test_polling_with_test():
    trace, a = late_message()
    a.irecv(0, 1, request=1)
    with a.region("spin", 1, 12):
        for start in 1, 4, 7:
            a.call("MPI_Test", start, start + 2)
        a.call("MPI_Test", 9.5, 10.5)
        a.call("MPI_Test", 11, 12, last=[("irecv", (1, 0, 0, 8, 1))])
    result = Analysis(trace)
    result.expect(mpi_polling_wait={("spin/MPI_Test", 0): 6.5}, delay_polling={("work", 1): 6.5})
    assert result["critical_path"][("work", 1)] == 10 and result.total("critical_path") == pytest.approx(12)


def test_sleep_between_polls_is_waiting():
    trace, a = late_message()
    a.irecv(0, 0, request=1)
    for start in 0, 4, 8:
        a.call("MPI_Test", start, start + 1)
        a.call("usleep", start + 1, start + 4)
    a.call("MPI_Test", 12, 12.5, last=[("irecv", (1, 0, 0, 8, 1))])
    a.call("usleep", 12.5, 13)
    result = Analysis(trace)
    assert result["mpi_polling_wait"] == pytest.approx({("MPI_Test", 0): 10})
    assert (result["time"]["MPI_Test", 0], result["time"]["usleep", 0]) == pytest.approx((10.5, 2.5))
    assert result["critical_path"]["work", 1] == 10 and result.total("critical_path") == pytest.approx(13)


def test_polling_with_iprobe():
    trace, a = late_message()
    for start in range(0, 12, 2):
        a.call("MPI_Iprobe", start, start + 1)
    a.recv(11, 12, 1)
    Analysis(trace).expect(mpi_polling_wait={("MPI_Iprobe", 0): 5})


def test_failed_probes_before_a_blocking_receive_are_no_wait():
    trace, a = late_message()
    a.call("MPI_Iprobe", 0, 1)
    a.recv(2, 11, 1)
    Analysis(trace).expect(mpi_latesender={("MPI_Recv", 0): 8})


def test_polling_between_work_stays_on_the_critical_path():
    trace, a = late_message()
    a.irecv(0, 0, request=1)
    for start in 0, 4, 8:
        a.call("compute", start, start + 3.5)
        a.call("MPI_Test", start + 3.5, start + 4, last=[("irecv", (1, 0, 0, 8, 1))] * (start == 8))
    Analysis(trace).expect(mpi_polling_wait={("MPI_Test", 0): 1},
                           critical_path={("compute", 0): 10.5, ("MPI_Test", 0): 0.5})


def arriving_at(*times):
    trace = WrittenTrace(len(times))
    for rank, time in zip(trace.ranks, times):
        rank.call("work", 0, time)
    return trace, list(zip(trace.ranks, times))


@pytest.mark.parametrize("name", ["MPI_Alltoallv", "MPI_Alltoallw"])
def test_irregular_exchange(name):
    trace, arrivals = arriving_at(1, 3, 9, 2)
    for rank, time in arrivals:
        rank.collective(name, time, 4 if rank.rank == 3 else 10)
    Analysis(trace).expect(mpi_wait_alltoallv={(name, 0): 8, (name, 1): 6, (name, 3): 1},
                           delay_n2n={("work", 2): 14, ("work", 1): 1})


def test_neighbours_on_a_grid():
    trace, arrivals = arriving_at(1, 2, 4, 9)
    line = trace.communicator(range(4), parent=0)
    trace.grid(line, [4], is_periodic=False)
    name = "MPI_Neighbor_allgather"
    for rank, time in arrivals:
        rank.collective(name, time, 10, comm=line)
    Analysis(trace).expect(mpi_wait_neighbor={(name, 0): 1, (name, 1): 2, (name, 2): 5},
                           delay_n2n={("work", 1): 1, ("work", 2): 2, ("work", 3): 5})


def test_scan_has_causes_and_lies_on_the_critical_path():
    trace, arrivals = arriving_at(2, 7, 3)
    for rank, time in arrivals:
        rank.collective("MPI_Scan", time, (3, 8, 9)[rank.rank])
    Analysis(trace).expect(mpi_earlyscan={("MPI_Scan", 2): 4}, delay_scan={("work", 1): 4},
                           critical_path={("work", 1): 7, ("MPI_Scan", 2): 2})


@pytest.mark.parametrize("operation, waits", [("allreduce", {0: 5, 1: 3}), ("bcast", {0: 1}), ("reduce", {1: 3})])
def test_nonblocking_collective(operation, waits):
    trace, arrivals = arriving_at(1, 4, 8)
    for rank, time in arrivals:
        rank.call(f"MPI_I{operation}", time, time + 0.5, first=[("collective_request", (7,))])
        sent = 8 * (operation != "bcast" or rank.rank == 1)
        received = 8 * (operation != "reduce" or rank.rank == 1)
        rank.call("MPI_Wait", (3, 5, 9)[rank.rank], 10,
                  last=[("collective_complete", (OPERATIONS.index(operation), 0, 1, sent, received, 7))])
    result = Analysis(trace)
    result.expect(mpi_wait_nonblocking={("MPI_Wait", rank): wait for rank, wait in waits.items()})
    causer = 1 if operation == "bcast" else 2
    assert result["delay_nonblocking"] == pytest.approx({("work", causer): sum(waits.values())})


def test_a_persistent_collective_may_be_among_neighbours():
    trace, arrivals = arriving_at(1, 4, 8)
    for rank, time in arrivals:
        rank.call("MPI_Start", time, time, first=[("collective_request", (7,))])
        rank.call("MPI_Wait", time, (5, 9, 9)[rank.rank],
                  last=[("collective_complete", (OPERATIONS.index("allgather"), 0, UNDEFINED, 8, 8, 7))])
    result = Analysis(trace)
    result.expect(mpi_wait_nonblocking={("MPI_Wait", 0): 3, ("MPI_Wait", 1): 4})
    assert "Clocks" not in result.output


def test_communicator_creation_as_a_collective_event():
    trace, arrivals = arriving_at(1, 6, 2)
    for rank, time in arrivals:
        rank.collective("MPI_Comm_split", time, 7, operation="create")
        rank.collective("MPI_Comm_free", 7 + rank.rank, 10, operation="free")
    Analysis(trace).expect(mpi_wait_comm_create={("MPI_Comm_split", 0): 5, ("MPI_Comm_split", 2): 4},
                           delay_comm_create={("work", 1): 9}, syncs_coll={})


@pytest.mark.parametrize("halves, waits", [([[0, 2], [1, 3]], {0: 5, 2: 4, 3: 3}), ([[0, 2], [1]], {0: 1})])
def test_communicator_creation_known_from_the_definitions(halves, waits):
    """A rank that gets no communicator does not name the parent; then only the new members count."""
    trace, arrivals = arriving_at(1, 6, 2, 3)
    made = {rank: comm for half in halves for comm in [trace.communicator(half, parent=0)] for rank in half}
    for rank, time in arrivals:
        rank.call("MPI_Comm_split", time, 7, last=[("comm_create", (made[rank.rank],))] if rank.rank in made else [])
    Analysis(trace).expect(mpi_wait_comm_create={("MPI_Comm_split", rank): wait for rank, wait in waits.items()})


def test_intercommunicator():
    trace, arrivals = arriving_at(1, 6, 2, 4)
    inter = trace.intercommunicator([0, 1], [3, 2])
    a, b, c, d = trace.ranks
    for rank, time in arrivals:
        rank.collective("MPI_Allreduce", time, 7, comm=inter)
    a.collective("MPI_Bcast", 8, 8.5, root=ROOT_THIS_GROUP, sent=0, received=0, comm=inter)
    b.collective("MPI_Bcast", 10, 11, root=ROOT_SELF, received=0, comm=inter)
    c.collective("MPI_Bcast", 8, 11, root=1, sent=0, comm=inter)
    d.collective("MPI_Bcast", 9, 11, root=1, sent=0, comm=inter)
    a.send(15, 16, 0, comm=inter)
    d.recv(12, 16, 0, comm=inter)
    Analysis(trace).expect(
        mpi_wait_nxn={("MPI_Allreduce", 0): 3, ("MPI_Allreduce", 2): 4, ("MPI_Allreduce", 3): 2},
        mpi_latebroadcast={("MPI_Bcast", 2): 2, ("MPI_Bcast", 3): 1}, mpi_latesender={("MPI_Recv", 3): 3})


def test_threads_of_one_rank_share_channels_and_requests():
    trace = WrittenTrace(2)
    a, b = trace.ranks
    a1, b1 = trace.add_location(0), trace.add_location(1)
    b1.send(4, 5, 0)
    b.send(9, 10, 0)
    a.recv(1, 5, 1)
    a.irecv(6, 7, request=3)
    a1.call("MPI_Wait", 7, 10, last=[("irecv", (1, 0, 0, 8, 3))])
    a1.collective("MPI_Barrier", 11, 14)
    b.collective("MPI_Barrier", 13, 14)
    a.call("MPI_Isend", 15, 16, first=[("isend", (1, 0, 0, 8, 4))])
    a1.call("MPI_Wait", 16, 21, last=[("isend_complete", (4,))])
    b1.recv(20, 21, 0)
    result = Analysis(trace)
    result.expect(mpi_latesender={("MPI_Recv", 0): 3, ("MPI_Wait", (0, 1)): 2},
                  mpi_barrier_wait={("MPI_Barrier", (0, 1)): 2}, mpi_latereceiver={("MPI_Wait", (0, 1)): 4})
    assert not result.warnings


@pytest.mark.parametrize("send, recv", [("mpi_send_", "mpi_recv_"), ("int MPI_Send(void*)", "int MPI_Recv(void*)")])
def test_calls_of_other_tools_are_known_by_name(send, recv):
    trace = WrittenTrace(2)
    trace.region_kinds = {"": (USER, 1)}
    trace.ranks[0].send(6, 7, 1, name=send)
    trace.ranks[1].call(recv, 2, 7, last=[("recv", (0, 0, 0, 8))])
    Analysis(trace).expect(mpi_latesender={(recv, 1): 4})


def test_events_outside_any_mpi_region():
    trace = WrittenTrace(2)
    a, b = trace.ranks
    with a.region("main", 0, 20):
        a.event(5, "send", 1, 0, 0, 8)
        a.event(8, "collective_begin")
        a.event(13, "collective_end", 0, 0, UNDEFINED, 0, 0)
    b.recv(1, 6, 0)
    b.collective("MPI_Barrier", 12, 13)
    Analysis(trace).expect(mpi_latesender={("MPI_Recv", 1): 4}, mpi_barrier_wait={("main", 0): 4})


def test_imbalance_between_partitions():
    """Scalasca divides by zero for rank 0, which runs all of the critical path, and reports nothing."""
    trace = WrittenTrace(2)
    a, b = trace.ranks
    a.call("ocean", 0, 10)
    b.call("atmosphere", 0, 4)
    a.collective("MPI_Barrier", 10, 11)
    b.collective("MPI_Barrier", 4, 11)
    Analysis(trace).expect(mpi_barrier_wait={("MPI_Barrier", 1): 6}, critical_imbalance_impact={("ocean", 0): 6},
                           inter_partition_imbalance={("ocean", 0): 6},
                           non_critical_path_activities={("atmosphere", 1): 4})
