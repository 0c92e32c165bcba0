"""Counters from rusage, perf, PAPI and metric plug-ins, and substrate plug-ins."""

import os
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, ROOT, run
from measuring import TRACING, build, measure, visits, write
from trace_reader import Trace

STEPS = {"SCOREP_METRIC_PLUGINS": "steps", "SCOREP_METRIC_STEPS": "*"}
GROWING_STEPS = {**STEPS, "SCOREP_METRIC_STEPS": "steps"}
HAS_PAPI = Path("/usr/include/sde_lib.h").exists()


def build_library(source, output, *flags):
    run(["gcc", "-shared", "-fPIC", "-Wall", "-Werror", f"-I{ROOT}/include", source, *flags, "-o", output])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counted")
    build_library(PROGRAMS / "steps_plugin.c", folder / "libsteps.so", *["-DWITH_PAPI", "-lsde"] * HAS_PAPI)
    build_library(ROOT / "examples/plugins/resident_memory.c", folder / "libresident_memory.so")
    build_library(ROOT / "examples/plugins/deepest_call.c", folder / "libscorep_substrate_deepest_call.so")
    build("--user gcc -O1 -fopenmp", PROGRAMS / "counted.c", f"-L{folder}", "-lsteps", output=folder / "app")
    return folder / "app"


@pytest.fixture(autouse=True)
def find_plugins(program, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(program.parent), prepend=os.pathsep)


def by_last_name(values, name):
    return [value for path, value in values.items() if path.split("/")[-1] == name]


@pytest.mark.parametrize("setting, name, metric", [("RUSAGE", "ru_minflt", "ru_minflt"),
                                                   ("PERF", "page-faults", "page_faults")])
def test_page_faults(program, setting, name, metric):
    result = run([program], SCOREP_EXPERIMENT_DIRECTORY="experiment", **{f"SCOREP_METRIC_{setting}": name})
    if "perf_event_paranoid" in result.stderr or "not implemented" in result.stderr:
        pytest.skip(result.stderr)
    assert result.stderr == ""
    faults = by_last_name(Cubex("experiment/profile.cubex").values(metric), "touch")
    # The measurement's first visit may touch a page or two of its own.
    assert len(faults) == 2 and all(100 <= count <= 105 for count in faults)


def test_separators_and_per_process(program):
    profile = measure([program], SCOREP_METRIC_RUSAGE="ru_utime: ru_maxrss:ru_utime:", SCOREP_METRIC_RUSAGE_SEP=":",
                      SCOREP_METRIC_RUSAGE_PER_PROCESS="ru_minflt")
    assert list(profile.metrics)[-3:] == ["ru_utime", "ru_maxrss", "ru_minflt"]
    assert profile.metrics["ru_maxrss"].findtext("dtype") == "MAXDOUBLE"
    assert profile.values("ru_minflt", thread=1) == {}
    assert sum(profile.values("ru_minflt", thread=0).values()) >= 200


@pytest.mark.skipif(not HAS_PAPI, reason="PAPI's library for software-defined events is absent")
def test_papi(program):
    profile = measure([program], SCOREP_METRIC_PAPI_PER_PROCESS="sde:::Test::steps")
    steps = profile.values("sde:::Test::steps")
    assert (steps["main/work/step"], sum(steps.values())) == (10, 20)
    profile = measure([program], SCOREP_METRIC_PAPI="sde:::Test::steps")
    assert by_last_name(profile.values("sde:::Test::steps"), "step") == [10, 10]
    assert "libpapi" not in run([program], LD_DEBUG="files", SCOREP_METRIC_RUSAGE="all").stderr


@pytest.mark.parametrize("setting, name, cause", [
    ("METRIC_RUSAGE", "ru_speed", "getrusage"), ("METRIC_PERF", "speed", "perf list"),
    ("METRIC_PAPI", "PAPI_SPEED", "PAPI"), ("METRIC_PLUGINS", "absent", "libabsent.so"),
    ("METRIC_STEPS", "strides", "no such metric"), ("SUBSTRATE_PLUGINS", "absent", "libscorep_substrate_absent.so")])
def test_what_is_unavailable_gets_one_message(program, setting, name, cause):
    settings = {**STEPS, "SCOREP_METRIC_RUSAGE_PER_PROCESS": "ru_minflt", f"SCOREP_{setting}": name}
    (message,) = run([program], SCOREP_EXPERIMENT_DIRECTORY="experiment", **settings).stderr.splitlines()
    assert f"SCOREP_{setting}: the run goes on without '{name}'" in message and cause in message.split("without")[1]
    assert Cubex("experiment/profile.cubex").values("ru_minflt")["main/work/touch"] >= 100


def test_values_reach_the_profile_the_trace_and_the_analysis(program):
    profile = measure([program], **STEPS, **TRACING)
    main_thread = {"main/work": 1000, "main/work/step": 10, "main/with_parameter": 32}
    assert profile.values("steps", thread=0) == main_thread
    assert sorted(profile.values("steps", thread=1).values()) == [10, 1000]
    assert profile.values("half", thread=0)["main/work/step"] == 505
    assert profile.metrics["steps"].findtext("uom") == "10^-3 m"
    events = Trace("experiment").select("METRIC", "ENTER", "LEAVE", thread=0)
    assert [event.kind for event in events[:3]] == ["METRIC", "METRIC", "ENTER"]
    assert len(events) == 3 * 2 * sum(visits(profile, thread=0).values())

    run("scout experiment/traces.otf2")
    run("square -s experiment")
    for name in ("scout", "trace"):
        assert Cubex(f"experiment/{name}.cubex").values("steps", thread=0) == {
            "": 1042, "main": 1042, **main_thread, "main/work": 1010}
    assert Cubex("experiment/summary.cubex").values("steps", thread=0) == main_thread


@pytest.mark.parametrize("settings", [STEPS, GROWING_STEPS, {**GROWING_STEPS, "SCOREP_METRIC_RUSAGE": "ru_minflt"}])
def test_tasks_and_workers_count_once(program, settings):
    steps = measure([program, "teams"], **settings).values("steps")
    assert sum(by_last_name(steps, "step")) == 60
    assert sorted(count for path, count in steps.items() if path.startswith("TASKS/")) == [1200, 6000]
    assert sum(steps.values()) == 7260


def test_optional_values(program):
    assert measure([program], **STEPS, KIND=1).values("steps", thread=0) == {
        "main/work": 1000, "main/work/step": 10, "main/with_parameter": 32}


def test_asynchronous_values(program):
    measure([program], **STEPS, **TRACING, KIND=3)
    (location,) = [number for number, fields in Trace("experiment").definitions["LOCATION"].items()
                   if fields["type"] == "METRIC"]
    lines = run(f"otf2-print -L {location} experiment/traces.otf2").stdout.splitlines()
    assert [line.split("; ")[-1] for line in lines if line.startswith("METRIC")] == ["0)", "0)", "1042)", "521)"]
    run("scout experiment/traces.otf2")
    assert "set SCOREP_ENABLE_TRACING" in run([program], **STEPS, KIND=3).stderr


def test_metric_example(program):
    resident = measure([program], SCOREP_METRIC_PLUGINS="resident_memory",
                       SCOREP_METRIC_RESIDENT_MEMORY="resident").values("resident", thread=0)
    assert resident["main/work/touch"] > 100 * 4096


@pytest.mark.parametrize("profiling", ["true", "false"])
def test_substrate_example(program, profiling):
    result = run([program], SCOREP_SUBSTRATE_PLUGINS="deepest_call", SCOREP_ENABLE_PROFILING=profiling)
    assert (result.stderr, result.stdout.splitlines()) == ("", [
        "19 calls", "rank 0, Pthread thread 1: touch at depth 2", "rank 0, Master thread: touch at depth 3"])


def test_plugins_with_mpi(program):
    build("mpicc", write("ranks.c", """#include <mpi.h>
        extern _Thread_local long long own_steps;
        int main(void) { MPI_Init(0, 0); own_steps += 5; MPI_Finalize(); }"""), f"-L{program.parent}", "-lsteps")
    result = run("mpirun -np 3 ./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", **STEPS, ONCE=1,
                 SCOREP_SUBSTRATE_PLUGINS="deepest_call", SCOREP_METRIC_PERF="speed")
    assert len(result.stderr.splitlines()) == 1 and "9 calls" in result.stdout.splitlines()
    profile = Cubex("experiment/profile.cubex")
    assert profile.values("steps") == profile.values("steps", rank=0) == {"main": 5}


def test_static_program():
    assert run(["scorep", "gcc", "-static", write("app.c", "int main(void) { return 0; }"), "-o", "app"]).stderr == ""
    result = run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", **STEPS, SCOREP_METRIC_RUSAGE="ru_maxrss")
    assert "the program is linked statically" in result.stderr
    assert Cubex("experiment/profile.cubex").values("ru_maxrss")["main"] > 0


@pytest.mark.parametrize("feature, size", [("sse2", 16), ("avx", 32), ("avx512f", 64)])
def test_counters_leave_registers_alone(feature, size):
    if feature not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {feature}")
    build(f"gcc -O2 -m{feature} -DVECTOR_BYTES={size}", "registers.c")
    plain = run("./app").stdout
    assert run("./app", SCOREP_METRIC_RUSAGE="ru_utime,ru_minflt", SCOREP_METRIC_PERF="faults").stdout == plain
    assert run("./app", SCOREP_METRIC_RUSAGE="all", **STEPS).stdout == plain
    for kind in 0, 1:
        assert run("./app", **GROWING_STEPS, KIND=kind).stdout == plain
