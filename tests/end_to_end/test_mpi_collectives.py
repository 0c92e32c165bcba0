"""Collective operations, communicators and topologies, on three ranks."""

import pytest

from mpi_runs import lines, measure, on_each_mpi

# The operation, its root or communicator, and the bytes that ranks 0, 1 and 2 send and receive.
OPERATIONS = {
    "Barrier": ("BARRIER", "0 0", "0 0", "0 0"),
    "Bcast": ("BCAST 1", "0 8", "24 8", "0 8"),
    "Scatter": ("SCATTER 1", "0 8", "24 8", "0 8"),
    "Scatterv": ("SCATTERV 1", "0 4", "24 8", "0 12"),
    "Reduce": ("REDUCE 1", "8 0", "8 24", "8 0"),
    "Gather": ("GATHER 1", "8 0", "8 24", "8 0"),
    "Gatherv": ("GATHERV 1", "4 0", "8 24", "12 0"),
    "Allreduce": ("ALLREDUCE", "24 24", "24 24", "24 24"),
    "Allgather": ("ALLGATHER", "24 24", "24 24", "24 24"),
    "Allgatherv": ("ALLGATHERV", "12 24", "24 24", "36 24"),
    "Alltoall": ("ALLTOALL", "24 24", "24 24", "24 24"),
    "Alltoallv": ("ALLTOALLV", "24 12", "24 24", "24 36"),
    "Alltoallw": ("ALLTOALLW", "24 12", "24 24", "24 36"),
    "Reduce_scatter": ("REDUCE_SCATTER", "24 12", "24 24", "24 36"),
    "Reduce_scatter_block": ("REDUCE_SCATTER_BLOCK", "24 24", "24 24", "24 24"),
    "Scan": ("SCAN", "24 8", "16 16", "8 24"),
    "Exscan": ("EXSCAN", "16 0", "8 8", "0 16"),
    "Neighbor_allgather": ("ALLGATHER line", "8 8", "16 16", "8 8"),
    "Neighbor_allgatherv": ("ALLGATHERV line", "4 8", "16 16", "12 8"),
    "Neighbor_alltoall": ("ALLTOALL line", "8 8", "16 16", "8 8"),
    "Neighbor_alltoallv": ("ALLTOALLV line", "8 4", "12 12", "4 8"),
    "Neighbor_alltoallw": ("ALLTOALLW line", "8 4", "12 12", "4 8"),
}

BLOCKING = {
    "blocking": OPERATIONS,
    "in_place": {
        "Scatter": ("SCATTER 1", "0 8", "16 0", "0 8"),
        "Scatterv": ("SCATTERV 1", "0 4", "16 0", "0 12"),
        "Reduce": ("REDUCE 1", "8 0", "0 16", "8 0"),
        "Gatherv": ("GATHERV 1", "4 0", "0 16", "12 0"),
        "Allreduce": ("ALLREDUCE", "16 16", "16 16", "16 16"),
        "Allgatherv": ("ALLGATHERV", "8 20", "16 16", "24 12"),
        "Alltoall": ("ALLTOALL", "16 16", "16 16", "16 16"),
        "Alltoallv": ("ALLTOALLV", "16 16", "16 16", "16 16"),
        "Reduce_scatter": ("REDUCE_SCATTER", "20 8", "16 16", "12 24"),
        "Scan": ("SCAN", "16 0", "8 8", "0 16"),
    },
    "graphs": {
        "Neighbor_alltoall": ("ALLTOALL", "16 0", "0 8", "0 8"),
        "Neighbor_allgather": ("ALLGATHER", "16 16", "8 8", "8 8"),
    },
    "between_groups": {
        "Bcast": ("BCAST", "THIS_GROUP 0 0", "SELF 8 0", "1 0 8"),
        "Gather": ("GATHER", "THIS_GROUP 0 0", "SELF 0 8", "1 8 0"),
        "Allreduce": ("ALLREDUCE", "8 8", "8 8", "16 16"),
        "Alltoall": ("ALLTOALL", "8 8", "8 8", "16 16"),
        "Barrier": ("BARRIER", "0 0", "0 0", "0 0"),
    },
}


def measured(mpi, **settings):
    return measure(mpi, "collectives.c", 3, **settings)


@on_each_mpi
@pytest.mark.parametrize("family", BLOCKING)
def test_blocking(mpi, family):
    for rank in range(3):
        assert [line for line in measured(mpi).story(f"main/{family}", rank) if "COLLECTIVE" in line] == [
            f"{name}: COLLECTIVE_BEGIN; COLLECTIVE_END {operation} {volumes[rank]}"
            for name, (operation, *volumes) in BLOCKING[family].items()]


@on_each_mpi
def test_non_blocking_and_persistent(mpi):
    for rank in range(3):
        immediate, persistent = [], []
        for number, (name, (operation, *volumes)) in enumerate(OPERATIONS.items(), 1):
            start = f"NON_BLOCKING_COLLECTIVE_REQUEST r{number}"
            wait = f"Wait: NON_BLOCKING_COLLECTIVE_COMPLETE {operation} {volumes[rank]} r{number}"
            immediate += [f"I{name.lower()}: {start}", wait]
            persistent += [f"{name}_init", *[f"Start: {start}", wait] * (2 if name == "Allreduce" else 1),
                           "Request_free"]
        assert measured(mpi).story("main/immediate", rank) == immediate
        assert measured(mpi).story("main/persistent", rank) == persistent


@on_each_mpi
def test_profile_agrees_with_trace_and_needs_none(mpi):
    assert measured(mpi, SCOREP_ENABLE_TRACING="false").all_counts() == measured(mpi).check().all_counts()


@on_each_mpi
def test_intercommunicators(mpi):
    trace = measured(mpi).trace
    (send,), (receive,) = trace.select("MPI_SEND"), trace.select("MPI_RECV")
    assert (send.rank, send["receiver"], receive.rank, receive["sender"]) == (1, 0, 2, 1)
    assert trace.groups_of(send["communicator"]) == [[0, 1], [2]]
    assert len(trace.definitions["INTER_COMM"]) == 2
    merged = trace.select("MPI_COLLECTIVE_END", under="main/between_groups/MPI_Barrier")[0]["communicator"]
    assert trace.groups_of(merged) == [[2, 0, 1]]


@on_each_mpi
def test_members_agree_on_their_communicators(mpi):
    trace = measured(mpi).trace
    used = {event["communicator"].id: event["communicator"]
            for event in trace.select("MPI_COLLECTIVE_END", under="main/communicators")}
    assert sorted((name, trace.groups_of(name)[0], trace.definitions["COMM"][number]["parent"])
                  for number, name in used.items()) == [
        (name, members, "MPI_COMM_WORLD") for name, members in [
            ("create", [2, 0]), ("create_group", [2, 0]), ("create_group again", [2, 0]), ("dup", [0, 1, 2]),
            ("idup", [0, 1, 2]), ("split", [2, 1]), ("split_type", [0, 1, 2])]]
    assert measured(mpi).story("main/communicators", without=["Comm_rank"])[2:5] == lines("""
        Comm_dup: COMM_CREATE dup
        Barrier: COLLECTIVE_BEGIN; COLLECTIVE_END BARRIER dup 0 0
        Comm_free: COMM_DESTROY dup""")


@on_each_mpi
def test_cartesian_topologies(mpi):
    definitions = measured(mpi).trace.definitions
    assert [(dimension["size"], dimension["periodicity"]) for dimension in definitions["CART_DIMENSION"].values()] == [
        (1, "TRUE"), (3, "FALSE"), (3, "FALSE")]
    assert definitions["CART_TOPOLOGY"][1]["communicator"] == "line"
    assert len(definitions["CART_COORDINATE"]) == 6
    for measurement in measured(mpi), measured(mpi, SCOREP_ENABLE_TRACING="false"):
        assert [[point.text.strip() for point in grid.iter("coord")]
                for grid in measurement.profile.anchor.iter("cart") if grid.get("name").startswith("MPI")] == [
            ["0 0", "0 1", "0 2"], ["0", "1", "2"]]


@on_each_mpi
def test_collectives_count_where_waits_are_not_recorded(mpi):
    measurement = measured(mpi, SCOREP_MPI_ENABLE_GROUPS="coll")
    assert measurement.story("main/immediate") == [f"I{name.lower()}" for name in OPERATIONS]
    assert measurement.counts("bytes_sent", 1)["main/immediate/MPI_Ibcast"] == 24
    assert measurement.story("main/blocking") == measured(mpi).story("main/blocking")
    assert not measurement.trace.unmatched_collectives()
