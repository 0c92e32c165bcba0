"""Runs the runtime hard. `make sanitize` does so with builds whose sanitizers make any finding a failure."""

import os

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, ROOT, run
from measuring import TRACING, build, name_filter, visits

SANITIZER = os.environ.get("PARTITUR_SANITIZER")
SETTINGS = {
    "SCOREP_EXPERIMENT_DIRECTORY": "experiment", "SCOREP_TOTAL_MEMORY": "1M", "OMP_WAIT_POLICY": "passive", **TRACING,
    # MPI leaks, and a command's memory ends with the command.
    "ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "atexit_sleep_ms=0",
}
not_for_threads = pytest.mark.skipif(SANITIZER == "thread", reason="libgomp and MPI synchronise invisibly")


@pytest.fixture(autouse=True)
def no_leak_reports(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", SETTINGS["ASAN_OPTIONS"])


def count(name):
    return sum(number for path, number in visits(Cubex("experiment/profile.cubex")).items() if path.endswith(name))


def test_threads_under_stress():
    run(["gcc", "-shared", "-fPIC", PROGRAMS / "visible_gomp.c", "-o", "libvisible.so"])
    build("gcc", "stress.c", "-O2", "-fopenmp", *["./libvisible.so"] * (SANITIZER == "thread"))
    run("./app", **SETTINGS, **name_filter("EXCLUDE filtered"))
    assert (count("/busy"), count("/brief"), count("/filtered")) == (3, 300, 0)
    assert not run("otf2-print --silent -Werror experiment/traces.otf2").stderr


def test_dropping_under_stress():
    build("gcc", "hot_threads.c", "-O2", "-pthread")
    run("./app", **SETTINGS, PARTITUR_BUDGET=1, PARTITUR_TRACE_LIMIT="2M", PARTITUR_CHECKPOINT=0.02)
    assert (count("/hot"), count("/descend"), count("/rare")) == (0, 0, 4 * 100)
    assert not run("otf2-print --silent -Werror experiment/traces.otf2").stderr
    run("scout experiment")


@not_for_threads
@pytest.mark.parametrize("feature", ["worksharing", "exclusion", "tasks", "task_data", "nesting"])
def test_openmp(feature):
    build("gcc", "openmp.c", "-O2", "-fopenmp")
    run(["./app", feature], **SETTINGS)
    assert count(f"main/{feature}") == 1


@not_for_threads
def test_exceptions_and_deep_stacks():
    build("g++", "unwinding.cpp", "-O2")
    run("./app", **SETTINGS)
    assert count("/thrower()") == 3
    build("gcc", "recursion.c", "-O2")
    run("./app 300 100000", **SETTINGS)
    assert count("/descend") == 300


@not_for_threads
@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_mpi(mpi):
    build(f"mpicc.{mpi}", ROOT / "examples" / "imbalance.c", "-O2")
    run(f"mpirun.{mpi} -np 3 ./app", **SETTINGS)
    assert count("/MPI_Allreduce") == 120
