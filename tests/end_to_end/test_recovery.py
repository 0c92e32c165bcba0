"""Parallel jobs that crash, hang or are killed."""

import os
import random
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, SHARED, needs_shared, run
from measuring import TRACING, build, visits, write
from thread_checks import check_exclusive_times
from trace_reader import Trace

MPIS = ["openmpi", "mpich"]
SETTINGS = {"SCOREP_EXPERIMENT_DIRECTORY": "experiment", "OMP_WAIT_POLICY": "passive"}
RANDOM_KILLS = int(os.environ.get("RANDOM_KILLS", 6))


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recovery")
    for mpi in MPIS:
        build(f"mpicc.{mpi}", PROGRAMS / "restless.c", "-O2", "-fopenmp", output=folder / f"restless-{mpi}")
        if SHARED.is_dir():
            build(f"mpicc.{mpi}", SHARED / "workloads" / "mishaps.c", "-O2", output=folder / f"mishaps-{mpi}")
            run([f"mpicc.{mpi}", "-O2", SHARED / "workloads" / "mishaps.c", "-o", folder / f"plain-{mpi}"])
    return folder


@needs_shared
@pytest.mark.parametrize("tracing", [False, True])
@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("mishap", ["abort", "segv", "sigterm", "sigkill", "exit", "nofinalize", "fork", "longjmp",
                                    "thread", "deep", "comms"])
def test_mishaps(programs, mpi, mishap, tracing):
    launcher = [f"mpirun.{mpi}", "-np", "2"]
    # When one rank exits, MPICH's launcher reports that or the other rank's death, whichever it sees first.
    status = None if mpi == "mpich" and mishap in ("exit", "nofinalize") else run(
        [*launcher, programs / f"plain-{mpi}", mishap], status=None).returncode
    run([*launcher, programs / f"mishaps-{mpi}", mishap], status, **SETTINGS, **(TRACING if tracing else {}))
    run("scout experiment" if tracing else "scorep-score experiment/profile.cubex")
    assert not tracing or not run("otf2-print --silent -Werror experiment/traces.otf2").stderr
    for result in map(Cubex, ["experiment/profile.cubex", "experiment/scout.cubex"][:1 + tracing]):
        (row,) = (row for node, row in result.stored_rows("visits").items() if result.names[node] == "step")
        assert [count for count in row if count] == [1000, 1000]


@pytest.mark.parametrize("mpi", MPIS)
def test_fatal_mpi_error(mpi):
    source = write("error.c", """#include <mpi.h>
        int main(void) {
            int rank;
            MPI_Errhandler handler;
            MPI_Init(0, 0);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
            MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
            MPI_Barrier(MPI_COMM_WORLD);
            if (rank == 1 && handler == MPI_ERRORS_ARE_FATAL)
                MPI_Send(&rank, 1, MPI_INT, 77, 0, MPI_COMM_WORLD);
            MPI_Barrier(MPI_COMM_WORLD);
            MPI_Finalize();
        }""")
    build(f"mpicc.{mpi}", source)
    messages = run(f"mpirun.{mpi} -np 2 ./app", status=6, **SETTINGS).stderr
    assert mpi == "openmpi" or "Invalid rank" in messages  # Open MPI's launcher sometimes loses its own message
    account = run("partitur recover experiment").stdout
    assert "rank 1: main > MPI_Send" in account and "2 of 2 ranks" in account


@pytest.mark.parametrize("compiler, name, source", [
    ("mpicc", "late.c", """#include <mpi.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(void) {
            int rank;
            MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Finalize();
            if (rank == 0)
                sleep(1), abort();
            fputs("data", fopen("result", "w"));
        }"""),
    ("mpif90", "late.f90", """use mpi
        call MPI_Init(i); call MPI_Comm_rank(MPI_COMM_WORLD, k, i); call MPI_Finalize(i)
        if (k == 0) call sleep(1)
        if (k == 0) call abort()
        open(9, file="result"); write(9, *) "data"
        end""")], ids=["c", "fortran"])
def test_output_of_a_rank_that_waits_at_exit(compiler, name, source):
    build(f"{compiler}.mpich", write(name, source))
    assert run("mpirun.mpich -np 2 ./app", status=None, **SETTINGS).returncode
    assert Path("result").read_text().strip() == "data"


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("closing", ["for (int i = 3; i < 1024; i++) close(i)", "closefrom(3)"])
def test_closing_all_descriptors_after_finalize(mpi, closing):
    build(f"mpicc.{mpi}", write("closing.c", f"""#include <mpi.h>
        #include <unistd.h>
        int main(void) {{ MPI_Init(0, 0), MPI_Finalize(); {closing}; }}"""))
    run(f"mpirun.{mpi} -np 2 ./app", timeout=15, **SETTINGS)
    assert visits(Cubex("experiment/profile.cubex"))["main/MPI_Finalize"] == 2


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("ending, interrupted", [("exit", "pause()"), ("_exit", "malloc_trim(0)")])
def test_exit_from_a_handler_after_finalize(mpi, ending, interrupted):
    build(f"mpicc.{mpi}", write("late.c", f"""#include <malloc.h>
        #include <mpi.h>
        #include <signal.h>
        #include <stdlib.h>
        #include <unistd.h>
        void quit(int number) {{ {ending}(0); }}
        int main(void) {{
            MPI_Init(0, 0), MPI_Finalize();
            signal(SIGALRM, quit), ualarm(20000, 0);
            for (;;) {interrupted};
        }}"""))
    only_waits = interrupted == "pause()"
    run(f"mpirun.{mpi} -np 2 ./app", status=0 if only_waits else None, timeout=15, **SETTINGS)
    assert not only_waits or not Path("experiment/pieces").exists()
    run("scorep-score experiment/profile.cubex")
    assert visits(Cubex("experiment/profile.cubex"))["main/MPI_Finalize"] == 2


@pytest.mark.parametrize("mpi", MPIS)
def test_mpi_that_is_loaded_late(mpi):
    build(f"mpicc.{mpi}", write("solver.c", "#include <mpi.h>\nvoid solve(void) { MPI_Init(0, 0), MPI_Finalize(); }"),
          "-shared", "-fPIC", output="solver.so")
    build("gcc", write("host.c", """#include <dlfcn.h>
        int main(void) { ((void (*)(void))dlsym(dlopen("./solver.so", RTLD_NOW | RTLD_GLOBAL), "solve"))(); }"""))
    run(f"mpirun.{mpi} -np 3 ./app", **SETTINGS)
    assert [path.name for path in Path().glob("experiment*")] == ["experiment"]
    assert visits(Cubex("experiment/profile.cubex"))["main/solve/MPI_Init"] == 3


@contextmanager
def running(programs, mpi, ranks, mode, **settings):
    """Gives the launcher and the ranks' process ids, once they have all started."""
    command = [f"mpirun.{mpi}", "-np", str(ranks), programs / f"restless-{mpi}", mode]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, stdin=subprocess.DEVNULL,
                          env={**os.environ, **SETTINGS, **settings}) as job:
        processes = [int(job.stdout.readline()) for _ in range(ranks)]
        try:
            yield job, processes
            job.communicate(timeout=30)
        finally:
            send(processes, signal.SIGKILL)
            job.kill()


def send(processes, number):
    for process in processes:
        with suppress(ProcessLookupError):
            os.kill(process, number)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("mpi", MPIS)
def test_deadlock_is_diagnosed(programs, mpi):
    with running(programs, mpi, 4, "deadlock") as (_, processes):
        wait_until(lambda: run("partitur top --fresh experiment").stdout.count(": main > deadlock > MPI_") == 3)
        send(processes, signal.SIGTERM)
    assert """
  rank 0: main > deadlock > MPI_Recv, waiting for rank 1 (tag 7)
  rank 1: main > deadlock > MPI_Wait, waiting for rank 0 (tag 8)
  ranks 2-3: main > deadlock > MPI_Barrier
""" in (account := run("partitur recover experiment").stdout)
    assert "0 -> 1 -> 0" in account


def test_top_shows_a_running_job(programs):
    with running(programs, "openmpi", 2, "run") as (_, processes):
        views = [run("partitur top -f -n 3 experiment").stdout for _ in range(2)]
        assert "still running" in run("partitur recover experiment", status=1).stderr
        send(processes, signal.SIGTERM)
    first, second = (float(re.search(r"2 of 2 ranks, from the start to ([\d.]+) s", view)[1]) for view in views)
    assert first < second
    assert 0 < float(re.search(r"MPI share: ([\d.]+)%", views[1])[1]) < 100
    assert len(re.findall(r"(?m)^ +[\d.]+ +[\d.]+ +[\d.]+ +\d+  \S", views[1])) == 3


def test_rank_without_a_piece(programs):
    with running(programs, "openmpi", 3, "run", **TRACING) as (_, processes):
        run("partitur top --fresh experiment")
        send(processes, signal.SIGKILL)
    Path("experiment/pieces/1.piece").unlink()
    assert "2 of 3 ranks" in run("square experiment").stderr
    assert "nothing of rank 1" in Path("experiment/partial.txt").read_text()
    assert [bool(Trace("experiment").visits(rank)) for rank in range(3)] == [True, False, True]


def test_scan_recovers(programs):
    result = run(["scan", "timeout", "4", "mpirun", "-np", "2", programs / "restless-openmpi", "run"],
                 status=124, **SETTINGS)
    assert "did not finish" in result.stderr and visits(Cubex("experiment/profile.cubex"))["main/compute"] > 0


@pytest.mark.parametrize("seed", range(RANDOM_KILLS))
def test_random_kills(programs, seed):
    """RANDOM_KILLS in the environment sets the number of runs."""
    chance = random.Random(seed)
    mpi, number = MPIS[seed % 2], chance.choice([signal.SIGTERM, signal.SIGKILL])
    settings = {"PARTITUR_CHECKPOINT": "0.02", "SCOREP_TOTAL_MEMORY": "600K", **TRACING}
    with running(programs, mpi, 2, "run", **settings) as (_, processes):
        if number == signal.SIGKILL:
            wait_until(lambda: len(list(Path().glob("experiment/pieces/*.piece"))) == 2)
        time.sleep(chance.uniform(0, 0.4))
        send(chance.choice([processes, processes[:1], processes[1:]]), number)
    assert "2 of 2 ranks" in run("partitur recover experiment").stdout
    run("scout experiment")
    profile, trace = Cubex("experiment/profile.cubex"), Trace("experiment")
    check_exclusive_times(profile)
    for rank in 0, 1:
        for name in "/compute", "/pause_for", "/MPI_Allreduce":
            in_profile, in_trace = (sum(count for path, count in counts.items() if path.endswith(name))
                                    for counts in (visits(profile, rank=rank), trace.visits(rank)))
            assert in_profile == in_trace


@pytest.mark.parametrize("mpi", MPIS)
def test_empty_status_does_not_depend_on_the_stack(mpi):
    build(f"mpicc.{mpi}", write("empty.c", """#include <mpi.h>
        int main(void) {
            MPI_Status status = {.MPI_ERROR = 77};
            MPI_Init(0, 0), MPI_Request_get_status(MPI_REQUEST_NULL, &(int){0}, &status), MPI_Finalize();
            return status.MPI_ERROR;
        }"""))
    run(f"mpirun.{mpi} -np 1 ./app", **SETTINGS)
