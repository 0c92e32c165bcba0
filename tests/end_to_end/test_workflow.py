"""From source code to wait states, as Scalasca's walk-through goes."""

import re
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import ROOT, SHARED, needs_shared, run
from measuring import TRACING, build, visits, write
from trace_reader import Trace

UNIT = 0.02
PLANTED = [
    ("mpi_latesender", "late_sender/MPI_Recv", 1, 5), ("mpi_latereceiver", "late_receiver/MPI_Ssend", 2, 4),
    ("mpi_latesender", "late_senders_in_waitall/MPI_Waitall", 0, 3), ("mpi_latesender", "chain/MPI_Recv", 3, 5),
    ("mpi_barrier_wait", "uneven_barrier/MPI_Barrier", 0, 3), ("mpi_wait_nxn", "uneven_allreduce/MPI_Allreduce", 0, 3),
    ("mpi_latebroadcast", "late_broadcast/MPI_Bcast", 2, 3), ("mpi_earlyreduce", "early_reduce/MPI_Reduce", 0, 2),
    ("mpi_wait_nxn", "split_alltoall/MPI_Alltoall", 1, 3),
]


@needs_shared
def test_walk_through():
    run(["scorep", "mpicc", "-o", "my_app", SHARED / "workloads" / "waits_mpi.c"])
    run("scan mpirun -np 4 ./my_app")
    assert re.search(r"USR .* 35 .* work\n", run("scorep-score -r scorep_my_app_4_sum/profile.cubex").stdout)
    write("scorep.filter", "SCOREP_REGION_NAMES_BEGIN\n  EXCLUDE work\nSCOREP_REGION_NAMES_END\n")
    assert re.search(r"\+ +USR .* work\n",
                     run("scorep-score -f scorep.filter -r scorep_my_app_4_sum/profile.cubex").stdout)

    run("scan -q -t mpirun -np 4 ./my_app", SCOREP_FILTERING_FILE="scorep.filter")
    assert not Path("scorep_my_app_4_trace/profile.cubex").exists()
    assert "late_sender" in run("square -s scorep_my_app_4_trace").stdout
    assert "MPI_Recv" in Path("scorep_my_app_4_trace/scorep.score").read_text()
    result = Cubex("scorep_my_app_4_trace/trace.cubex")
    assert visits(result) == {path: count for path, count in visits(Cubex("scorep_my_app_4_sum/profile.cubex")).items()
                              if not path.endswith("/work")}
    # A busy machine can shorten a wait, by delaying the rank that waits.
    for metric, path, rank, units in PLANTED:
        assert result.values(metric, rank=rank)[f"main/{path}"] > 0.4 * units * UNIT


def offsets(experiment):
    """By rank: those at the start and at the end."""
    found = re.findall(r"CLOCK_OFFSET +(\d+) .*Offset: ([-+]?\d+)",
                       run(f"otf2-print -C {experiment}/traces.otf2").stdout)
    return [[int(offset) for rank, offset in found if int(rank) == number] for number in range(len(found) // 2)]


def test_ranks_that_share_a_clock_have_no_offset():
    build("mpicc", ROOT / "examples" / "imbalance.c", "-O2")
    run("mpirun -np 3 ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    assert offsets("experiment") == [[0, 0]] * 3


def test_offset_of_another_clock_is_measured():
    shifted = "unshare --time --monotonic 1000"
    if run(f"{shifted} true", status=None).returncode:
        pytest.skip("time namespaces are not available")
    build("mpicc", ROOT / "examples" / "imbalance.c", "-O2")
    run(f"mpirun -np 2 ./app : -np 1 {shifted} ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment",
        SCOREP_TIMER="clock_gettime", **TRACING)
    assert offsets("experiment") == [[0, 0], [0, 0], [pytest.approx(-1000e9, abs=1e7)] * 2]
    times = [event.time for event in Trace("experiment").events]
    assert max(times) - min(times) < 100e9


def test_ranks_with_different_settings_stop_at_the_start():
    build("mpicc", ROOT / "examples" / "imbalance.c", "-O2")
    result = run("mpirun -np 1 ./app : -np 1 env SCOREP_ENABLE_TRACING=true ./app", status=1)
    assert "differs from rank 0" in result.stderr and "residual" not in result.stdout


def test_demo():
    assert re.search(r"(?s)Wait at N x N.*agree_on_residual", run([ROOT / "examples" / "demo"]).stdout)
