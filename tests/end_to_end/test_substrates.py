"""Substrate plug-ins get the events that a trace would hold, with or without one."""

from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, run
from measuring import TRACING, build, write

SERIAL = """#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <scorep/SCOREP_User.h>
int main(void) {
    SCOREP_USER_METRIC_LOCAL(metric)
    SCOREP_USER_REWIND_DEFINE(trial)
    SCOREP_USER_METRIC_INIT(metric, "energy", "J", SCOREP_USER_METRIC_TYPE_DOUBLE, SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_REWIND_POINT(trial, "trial")
    SCOREP_USER_PARAMETER_INT64("size", -3)
    SCOREP_USER_PARAMETER_STRING("method", "direct")
    SCOREP_USER_METRIC_DOUBLE(metric, 2.5)
    SCOREP_USER_REWIND_CHECK(trial, 1)
    int file = open("data", O_WRONLY | O_CREAT, 0600);
    pwrite(file, "abc", 3, 10);
    write(file, "de", 2);
    void *first = malloc(100), *second = malloc(20);
    free(realloc(first, 5000));
    free(second);
    SCOREP_RECORDING_OFF()
    write(file, "unseen", 6);
    SCOREP_RECORDING_ON()
}"""

THREADED = """#include <pthread.h>
void *idle(void *result) { return result; }
int main(void) {
    pthread_t thread;
    #pragma omp parallel num_threads(2)
    {
        #pragma omp critical
        idle(0);
        #pragma omp master
        for (int i = 0; i < 2; i++) {
            #pragma omp task
            idle(0);
        }
    }
    pthread_create(&thread, 0, idle, 0);
    return pthread_join(thread, 0);
}"""

RANKS = """#include <mpi.h>
int main(void) {
    int rank, values[4] = {0};
    MPI_Request request;
    MPI_Win window;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Isend(values, 2, MPI_INT, 1 - rank, 7 + rank, MPI_COMM_WORLD, &request);
    MPI_Recv(values + 2, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Bcast(values, 1, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Scan(&rank, values, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Win_create(values, sizeof values, sizeof *values, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}"""

OUTPUTS = [{}, TRACING, {"SCOREP_ENABLE_PROFILING": "false"}]


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("substrate")
    run(["gcc", "-shared", "-fPIC", "-Wall", "-Werror", f"-I{ROOT}/include", PROGRAMS / "logging_substrate.c", "-o",
         folder / "libscorep_substrate_logging.so"])
    return {"LD_LIBRARY_PATH": folder, "SCOREP_SUBSTRATE_PLUGINS": "logging", "SCOREP_EXPERIMENT_DIRECTORY": "out"}


def logged_events(command, **settings):
    """Those of rank 0 beyond enter and leave, without location and handles. Checks that regions nest."""
    assert run(command, **settings).stderr == ""
    stacks, events = {}, []
    for line in Path("events-0.log").read_text().splitlines():
        location, kind, rest = line.split(" ", 2)
        stack = stacks.setdefault(location, [])
        if kind in ("ENTER_REGION", "THREAD_FORK_JOIN_TASK_BEGIN"):
            stack.append(rest)
        elif kind in ("EXIT_REGION", "THREAD_FORK_JOIN_TASK_END"):
            assert stack.pop() == rest
        if kind not in ("ENTER_REGION", "EXIT_REGION", "REGION"):
            events.append(f"{kind} {rest.split(' #')[0]}")
    assert not any(stacks.values())
    return events


def test_values_files_and_memory(plugin):
    build("--user gcc", write("app.c", SERIAL))
    for outputs in OUTPUTS:
        assert logged_events("./app a b", **plugin, **outputs, SCOREP_IO_POSIX=1, SCOREP_MEMORY_RECORDING=1) == [
            "PROGRAM_BEGIN ./app b", "TRIGGER_PARAMETER_INT64 size -3", "TRIGGER_PARAMETER_STRING method direct",
            "TRIGGER_COUNTER_DOUBLE energy 2.5", "EXIT_REWIND_REGION trial 1", "IO_CREATE_HANDLE 2 1",
            "IO_OPERATION_BEGIN 3 10", "IO_OPERATION_COMPLETE 1 3", "IO_OPERATION_BEGIN 2 -1",
            "IO_OPERATION_COMPLETE 1 2", "TRACK_ALLOC 100 100 kept", "TRACK_ALLOC 20 120 kept",
            "TRACK_REALLOC 100 5000 kept", "TRACK_FREE 5000 20 kept", "TRACK_FREE 20 0 kept",
            "ENABLE_RECORDING MEASUREMENT OFF"]
        assert "- `events-*.log`: the events" in Path("out/MANIFEST.md").read_text()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_threads(plugin, compiler):
    build(compiler, write("app.c", THREADED), "-fopenmp", "-pthread")
    for outputs in OUTPUTS:
        assert sorted(logged_events("./app a", **plugin, **outputs)[1:]) == [
            "THREAD_ACQUIRE_LOCK openmp 1", "THREAD_ACQUIRE_LOCK openmp 2", "THREAD_CREATE_WAIT_WAIT pthread 1",
            "THREAD_FORK_JOIN_FORK openmp 2", "THREAD_FORK_JOIN_TASK_BEGIN 0 1", "THREAD_FORK_JOIN_TASK_BEGIN 0 2",
            "THREAD_FORK_JOIN_TASK_END 0 1", "THREAD_FORK_JOIN_TASK_END 0 2", *["THREAD_FORK_JOIN_TEAM_END openmp"] * 2]


def test_mpi(plugin):
    broadcast, scan = 1, 15
    build("mpicc", write("app.c", RANKS))
    for outputs in OUTPUTS:
        events = logged_events("mpirun -np 2 ./app a", **plugin, **outputs)
        assert events[events.index("MPI_ISEND 1 7 8"):][:9] == [
            "MPI_ISEND 1 7 8", "MPI_RECV 1 8 8", f"MPI_COLLECTIVE_END {broadcast} 1", f"MPI_COLLECTIVE_END {scan} -1",
            "RMA_COLLECTIVE_BEGIN 1", "RMA_COLLECTIVE_BEGIN 3", "RMA_PUT 1 4", "RMA_COLLECTIVE_BEGIN 3",
            "RMA_COLLECTIVE_BEGIN 1"]


def test_regions_tell_their_paradigm(plugin):
    build("--openacc gcc", "devices/directives.c", "-fopenacc")
    logged_events("./app", **plugin)
    lines = Path("events-0.log").read_text().splitlines()
    assert "- REGION main: compiler" in lines and "- REGION acc_compute: openacc" in lines
