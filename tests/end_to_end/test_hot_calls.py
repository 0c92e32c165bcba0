"""The overhead budget on I/O and mutex calls."""

import re
from pathlib import Path

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import TRACING, build
from plain_runs import build_plainly, calls_of, run_as_it_is

MANY = 3000000
LOCK, UNLOCK, CONTENDED = "pthread_mutex_lock", "pthread_mutex_unlock", "pthread_mutex_lock (contended)"


def analyse():
    result = run("scout experiment")
    assert "without a sure partner" not in result.stdout + result.stderr
    assert "warning" not in result.stderr
    assert not run("otf2-print --silent -Werror experiment/traces.otf2").stderr
    return Cubex("experiment/profile.cubex"), Cubex("experiment/scout.cubex")


def measure(scenarios):
    build_plainly("gcc", "hot_calls.c", "-O1", "-g", "-pthread")
    return run_as_it_is(f"./app {scenarios}")[0].stdout, *analyse()


def dropped():
    return set(re.findall(r"(?m)^    (\S+) #", Path("experiment/partitur.filter").read_text()))


def waits(analysis, kind):
    return analysis.values(f"pthread_lock_contention_{kind}")


def test_hot_calls_count_as_their_callers():
    output, *results = measure("lock write")
    assert output == f"{2 * MANY}\n"
    assert dropped() == {LOCK, UNLOCK, "fwrite"}
    for result in results:
        assert not [path for path in result.values("visits") if re.search("mutex|fwrite", path)]
        assert calls_of(result, "fclose") == {"main/write_often": 1}
    assert sum(path.stat().st_size for path in Path("experiment/traces").iterdir()) < 20 * MANY


def test_waits_are_found_before_and_after_the_drop():
    _, profile, analysis = measure("wait lock wait condition")
    assert dropped() == {LOCK, UNLOCK}
    assert calls_of(profile, CONTENDED)["main/wait_for_mutex"] == 2
    assert waits(analysis, "mutex_lock")[f"main/wait_for_mutex/{CONTENDED}"] > 0.35
    assert waits(analysis, "conditional")["main/wait_for_condition/pthread_cond_wait"] > 0.25


def test_contended_calls_stay_with_the_others_if_those_are_kept():
    _, profile, analysis = measure("wait")
    assert not Path("experiment/partitur.filter").exists()
    for result in profile, analysis:
        assert sum(calls_of(result, LOCK).values()) == 2 and not calls_of(result, CONTENDED)
    assert waits(analysis, "mutex_lock")[f"main/wait_for_mutex/{LOCK}"] > 0.1


def test_a_mutex_still_excludes_and_its_handovers_match():
    assert measure("compete")[0] == f"{2 * MANY}\n"
    assert dropped() == {LOCK, UNLOCK}


def test_an_instrumented_program_drops_them_only_under_a_budget():
    build("gcc", PROGRAMS / "plain" / "hot_calls.c", "-O2", "-pthread")
    run("./app lock", SCOREP_EXPERIMENT_DIRECTORY="exact")
    assert calls_of(Cubex("exact/profile.cubex"), LOCK) == {"main/lock_often": MANY}
    run("./app lock wait", SCOREP_EXPERIMENT_DIRECTORY="experiment", PARTITUR_BUDGET="5", **TRACING)
    assert dropped() == {LOCK, UNLOCK}
    assert waits(analyse()[1], "mutex_lock")[f"main/wait_for_mutex/{CONTENDED}"] > 0.1


def test_a_call_that_one_rank_drops_vanishes_from_all():
    Path("app.c").write_text("""
        #include <mpi.h>
        #include <stdio.h>
        int main(int argc, char **argv) {
            int rank;
            MPI_Init(&argc, &argv);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            FILE *file = fopen("/dev/null", "w");
            for (long i = 0; i < (rank ? 3000000 : 3); i++)
                fwrite(&i, sizeof i, 1, file);
            return MPI_Finalize();
        }""")
    build_plainly("mpicc.mpich", "app.c", "-O2")
    run_as_it_is("mpirun.mpich -np 2 ./app")
    assert dropped() == {"fwrite"}
    for result in analyse():
        assert not calls_of(result, "fwrite") and calls_of(result, "fopen") == {"main": 2}
