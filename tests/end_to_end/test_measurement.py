"""Settings, filters, experiment directories and trace buffers, as a running program meets them."""

import re
import subprocess
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import run
from measuring import TRACING, build, measure, name_filter, visits, write
from trace_reader import Trace

STAMP = r"\d{8}_\d{4}_\d+"


def folders():
    return sorted(path.name for path in Path().iterdir() if path.is_dir())


@pytest.fixture
def app():
    build("gcc", "visits.c", "-O2")


def test_default_directory(app):
    Path("scorep-measurement-tmp").mkdir()
    write("scorep-measurement-tmp/earlier", "kept")
    run("./app")
    finished, failed = folders()
    assert re.fullmatch(f"scorep-{STAMP}", finished) and re.fullmatch(f"scorep-failed-{STAMP}", failed)
    assert Path(failed, "earlier").read_text() == "kept"
    assert sorted(path.name for path in Path(finished).iterdir()) == ["MANIFEST.md", "profile.cubex", "scorep.cfg"]


def test_named_directory_is_never_deleted(app):
    for _ in range(3):
        run("./app", SCOREP_EXPERIMENT_DIRECTORY="it's here/")
    newest, *earlier = folders()
    assert newest == "it's here" and len(earlier) == 2
    assert all(re.fullmatch(f"it's here-{STAMP}", name) and Path(name, "profile.cubex").exists() for name in earlier)
    assert "SCOREP_EXPERIMENT_DIRECTORY='it'\\''s here/'\n" in Path("it's here/scorep.cfg").read_text()


def test_jobs_at_once_keep_apart():
    build("gcc", write("wait.c", "#include <stdio.h>\nint main(void) { puts(\"\"); fflush(stdout); getchar(); }"))
    jobs = [subprocess.Popen("./app", stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(4)]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        job.communicate()
    assert [visits(Cubex(f"{folder}/profile.cubex")) for folder in folders()] == [{"main": 1}] * 4


def test_chdir_and_fork():
    build("gcc", write("wander.c", """#include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void child(void) { exit(0); }
        int main(void) { if (fork() == 0) child(); wait(0); return chdir("/"); }"""))
    assert visits(measure(**TRACING)) == Trace("experiment").visits() == {"main": 1}
    assert folders() == ["experiment"]


@pytest.mark.parametrize("settings, words", [
    ({"SCOREP_TOTAL_MEMORY": "1.5G"}, ["SCOREP_TOTAL_MEMORY", "1.5G", "16M"]),
    ({"SCOREP_TOTAL_MEMORY": "99999999E"}, ["SCOREP_TOTAL_MEMORY"]),
    ({"SCOREP_TIMER": "sundial"}, ["SCOREP_TIMER", "clock_gettime"]),
    ({"SCOREP_MPI_ENABLE_GROUPS": "p2p,pp2"}, ["SCOREP_MPI_ENABLE_GROUPS", "coll"]),
    ({"SCOREP_PROFILING_MAX_CALLPATH_DEPTH": "-1"}, ["SCOREP_PROFILING_MAX_CALLPATH_DEPTH", "number"]),
    ({"SCOREP_FILTERING_FILE": "absent.filter"}, ["absent.filter", "No such file"]),
    ({"SCOREP_FILTERING_FILE": "wrong.filter"}, ["wrong.filter:2", "EXCLUDES"]),
    ({"SCOREP_EXPERIMENT_DIRECTORY": "app"}, ["not a directory"]),
    ({"SCOREP_EXPERIMENT_DIRECTORY": "."}, ["must end in a name"]),
    ({"SCOREP_EXPERIMENT_DIRECTORY": "no/parent"}, ["no/parent", "No such file"]),
    ({"SCOREP_EXPERIMENT_DIRECTORY": "old", "SCOREP_OVERWRITE_EXPERIMENT_DIRECTORY": "no"}, ["old exists"]),
])
def test_unusable_settings_stop_at_once(app, settings, words):
    Path("old").mkdir()
    write("wrong.filter", "SCOREP_REGION_NAMES_BEGIN\nEXCLUDES main\n")
    result = run("./app", status=1, **settings)
    assert result.stdout == "" and all(word in result.stderr for word in words)
    assert folders() == ["old"]


def test_tolerated_settings(app):
    result = run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_ENABLE_TRACING="ture", SCOREP_VERBOSE="0",
                 SCOREP_MPI_ONLINE_ANALYSIS="1", SCOREP_TOTAL_MEMORY="4097kB", SCOREP_MPI_ENABLE_GROUPS="Default;~IO")
    assert "SCOREP_ENABLE_TRACING='ture' counts as false" in result.stderr
    settings = Path("experiment/scorep.cfg").read_text().splitlines()
    assert {"SCOREP_ENABLE_TRACING=false", "SCOREP_TOTAL_MEMORY=4097K",
            "SCOREP_MPI_ENABLE_GROUPS=cg,coll,env,p2p,rma,topo"} <= set(settings)


def test_nothing_enabled(app):
    run("./app", SCOREP_ENABLE_PROFILING="false", SCOREP_FORCE_CFG_FILES="false")
    assert folders() == []


@pytest.mark.parametrize("compiler, flags", [("gcc", "-O2"), ("gcc", "-O2 -fno-pie -no-pie"), ("clang", "-O0"),
                                             ("gcc", "-O2 -fPIC -mcmodel=large")])
def test_filtered_functions_leave_their_callees(compiler, flags):
    build(compiler, "visits.c", *flags.split())
    profile = measure(**TRACING, **name_filter("EXCLUDE * INCLUDE main twin_? countdown EXCLUDE twin_b count*"))
    assert visits(profile) == Trace("experiment").visits() == {"main": 1, "main/twin_a": 10}
    assert Path("experiment/scorep.filter").read_text() == Path("names.filter").read_text()


def test_filter_by_file_and_unmatched_rules(app):
    write("files.filter", "SCOREP_FILE_NAMES_BEGIN\nEXCLUDE */programs/visits.c\n  *.f90\nSCOREP_FILE_NAMES_END")
    result = run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_FILTERING_FILE="files.filter")
    assert "*.f90" in result.stderr and "visits.c" not in result.stderr
    assert visits(Cubex("experiment/profile.cubex")) == {}


def test_filters_written_for_score_p_names():
    build("g++", "unwinding.cpp", "-O0")
    profile = measure(**name_filter(r"EXCLUDE * INCLUDE int\ main(int,\ char**) void?catcher() thrower *Both::large*"))
    assert visits(profile) == {"main": 1, "main/catcher()": 1, "main/catcher()/thrower()": 3,
                               "main/Both::large(int)": 1}


def test_library_functions_on_request():
    build("g++", "unwinding.cpp", "-O0")
    (name,) = (name for name in measure(**name_filter("INCLUDE * std::sort")).regions if "std::" in name)
    assert name.startswith("void std::sort<")


def test_full_buffer_is_flushed_and_recorded():
    build("gcc", "recursion.c", "-O2")
    result = run("./app 1 60000", SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_TOTAL_MEMORY="600K", **TRACING)
    assert "SCOREP_TOTAL_MEMORY" in result.stderr
    trace, counts = Trace("experiment"), visits(Cubex("experiment/profile.cubex"))
    assert trace.visits()["main/leaf"] == counts["main/leaf"] == 60000
    flushes = sum(count for path, count in counts.items() if path.endswith("TRACE BUFFER FLUSH"))
    assert flushes == len(trace.select("BUFFER_FLUSH")) == 2


def test_flush_before_mpi_init():
    build("mpicc", write("early.c", """#include <mpi.h>
        void leaf(void) {}
        int main(void) {
            for (int i = 0; i < 30000; i++) leaf();
            MPI_Init(0, 0);
            MPI_Finalize();
            leaf();
        }"""))
    run("mpirun -np 2 ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_TOTAL_MEMORY="1", **TRACING)
    trace = Trace("experiment")
    assert [trace.visits(rank)["main/leaf"] for rank in (0, 1)] == [30001, 30001]
    assert sorted(path.name for path in Path().iterdir()) == ["app", "early.c", "experiment"]


@pytest.mark.parametrize("settings, growth_kib", [({}, 0), ({**TRACING, "SCOREP_TOTAL_MEMORY": "8M"}, 8192)])
def test_memory_does_not_grow_with_the_run(settings, growth_kib):
    build("gcc", "recursion.c", "-O2")
    short, long = (int(run(f"./app 1 {calls}", **settings).stdout) for calls in (10, 5000000))
    assert long - short <= growth_kib + 512


def test_names_stay_text():
    source = write("<odd & \"name\">.cpp", """struct A {}; bool operator<(A, A) { return 0; }
        int main() { return A() < A(); }""")
    build("g++", source, output="a&b")
    profile = measure(["./a&b", "</name>", "\udcff"], **TRACING)
    assert visits(profile) == Trace("experiment").visits() == {"main": 1, "main/operator<(A, A)": 1}
    assert profile.regions["main"].get("mod").endswith(source)
