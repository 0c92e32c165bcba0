"""Pthreads and std::thread, alone and with OpenMP and MPI."""

import re
from collections import Counter

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import TRACING, build, measure, visits, write
from thread_checks import check_exclusive_times, check_locks, check_teams
from trace_reader import Trace


@pytest.fixture(scope="module", params=["g++", "clang++"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("pthreads") / "app"
    build(request.param, PROGRAMS / "pthreads.cpp", "-O2", "-std=c++17", "-fopenmp", output=path)
    return path


def sequences(trace, kind):
    return Counter(event["sequence_count"] for event in trace.select(kind))


def test_standard_threads(program):
    profile = measure([program, "standard"], **TRACING)
    counts = visits(profile)
    assert counts.pop("THREADS/synchronise/pthread_cond_wait") >= 2
    assert counts == {
        "main": 1, "main/pthread_barrier_init": 1, "main/pthread_create": 3, "main/pthread_join": 3,
        "THREADS/synchronise": 3,
        **{f"THREADS/synchronise/pthread_{name}": count for name, count in {
            "mutex_lock": 3, "mutex_unlock": 3, "cond_broadcast": 1, "barrier_wait": 3, "rwlock_wrlock": 3,
            "rwlock_rdlock": 3, "rwlock_unlock": 6}.items()}}
    check_exclusive_times(profile)
    trace = Trace("experiment")
    assert check_locks(trace) == [3, 3 + sum(event["region"] == "pthread_cond_wait" for event in trace.select("ENTER"))]
    for kind in "CREATE", "BEGIN", "END", "WAIT":
        assert sequences(trace, f"THREAD_{kind}") == {1: 1, 2: 1, 3: 1}


def test_exit_cancellation_and_threads_alive_at_the_end(program):
    run([program, "endings"], SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_TOTAL_MEMORY="200M", **TRACING)
    counts = visits(Cubex("experiment/profile.cubex"))
    assert counts["THREADS/quitter"] == counts["THREADS/sleeper/work"] == counts["THREADS/spinner"] == 1
    assert counts["THREADS/spinner/work"] >= 999
    assert not run("otf2-print --silent -Werror experiment/traces.otf2").stderr


def test_openmp_inside_pthreads(program):
    profile = measure([program, "openmp"], **TRACING)
    assert len(profile.locations) == 5
    assert [count for path, count in visits(profile).items() if re.fullmatch("THREADS/parallel/.*/work", path)] == [4]
    check_exclusive_times(profile)
    check_teams(Trace("experiment"))


def test_many_short_threads(program):
    profile = measure([program, "20000"])
    assert visits(profile)["THREADS/brief/work"] == 20000 and len(profile.locations) == 256
    run([program, "600"], SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    trace = Trace("experiment")
    assert sequences(trace, "THREAD_END") == sequences(trace, "THREAD_WAIT") == Counter(range(1, 601))


def test_wait_for_a_thread_is_analysed():
    build("gcc", write("late.c", """#include <pthread.h>
        #include <unistd.h>
        void *rest(void *unused) { usleep(300000); return unused; }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, rest, 0); return pthread_join(thread, 0); }"""),
          "-pthread")
    assert visits(measure(**TRACING))["THREADS/rest"] == 1
    run("scout experiment")
    assert Cubex("experiment/scout.cubex").values("pthread_join_wait")["main/pthread_join"] > 0.1
    assert "pthread_join" in run("partitur report experiment").stdout


def test_thread_made_by_a_library():
    write("pool.c", """#include <pthread.h>
        void in_pool(void *(*job)(void *)) { pthread_t t; pthread_create(&t, 0, job, 0); pthread_join(t, 0); }""")
    run("gcc -O2 -shared -fPIC pool.c -o libpool.so")
    build("gcc", write("user.c", """void in_pool(void *(*)(void *));
        void *job(void *unused) { return 0; }
        int main(void) { in_pool(job); }"""), "./libpool.so")
    assert visits(measure(**TRACING)) == {"main": 1, "THREADS/job": 1}
    assert Trace("experiment").visits(thread=1) == {"job": 1}


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_runtimes_keep_their_own_threads_and_locks(mpi):
    build(f"mpicc.{mpi}", write("hybrid.c", """#include <mpi.h>
        int main(void) {
            int level;
            MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &level);
            #pragma omp parallel num_threads(2)
            MPI_Initialized(&(int){0});
            MPI_Barrier(MPI_COMM_WORLD);
            MPI_Finalize();
        }"""), "-fopenmp")
    run(f"scan -t mpirun.{mpi} -np 2 ./app", OMP_NUM_THREADS=2)
    profile = Cubex("scorep_app_2x2_trace/profile.cubex")
    assert profile.locations == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert not [name for name in profile.regions if "pthread" in name]
    check_teams(Trace("scorep_app_2x2_trace"))
