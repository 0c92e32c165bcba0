"""The overhead budget, the condensing of polls, and the limit on a trace."""

import re
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import TRACING, build, measure, name_filter, run_on_small_disk, visits, write
from thread_checks import check_exclusive_times
from trace_reader import Trace

SETTINGS = {"SCOREP_EXPERIMENT_DIRECTORY": "experiment", "OMP_WAIT_POLICY": "passive", **TRACING}
BUDGET = {"PARTITUR_BUDGET": "5"}
MANY = 8000000


@pytest.fixture(scope="module")
def hot(tmp_path_factory):
    program = tmp_path_factory.mktemp("budget") / "hot"
    build("mpicc.mpich", PROGRAMS / "hot.c", "-O2", "-fopenmp", output=program)
    return program


def launch(program, scenarios, status=0, **settings):
    return run(["mpirun.mpich", "-np", "2", program, *scenarios.split()], status, **{**SETTINGS, **settings})


def analyse():
    run("scout experiment")
    assert not run("otf2-print --silent -Werror experiment/traces.otf2").stderr
    return Cubex("experiment/profile.cubex"), Cubex("experiment/scout.cubex")


def attribute(result, name):
    found = result.anchor.find(f"attr[@key='Partitur::{name}']")
    return None if found is None else found.get("value")


def dropped():
    return set(re.findall(r"(?m)^    (\S+) #", Path("experiment/partitur.filter").read_text()))


def saved_filter():
    return {"SCOREP_FILTERING_FILE": write("saved", Path("experiment/partitur.filter").read_text())}


def visits_by_location(result):
    return {result.path(node): list(row) for node, row in result.stored_rows("visits").items()
            if any(row) and not result.path(node).endswith("FLUSH")}


def test_result_equals_that_of_the_saved_filter(hot):
    launch(hot, "uneven recursion", **BUDGET)
    assert dropped() == {"tiny", "fibonacci"}
    budgeted = analyse()
    assert [attribute(result, "Dropped") for result in budgeted] == ["2", "2"]
    check_exclusive_times(budgeted[0])
    assert visits(budgeted[0])["main/rare"] == 2 * 3

    launch(hot, "uneven recursion", **saved_filter())
    for with_budget, with_filter in zip(budgeted, analyse()):
        assert visits_by_location(with_budget) == visits_by_location(with_filter)
        assert attribute(with_filter, "Dropped") is None
    assert not Path("experiment/partitur.filter").exists()


def test_functions_that_lead_to_mpi_stay(hot):
    launch(hot, "communicating", **BUDGET, SCOREP_ENABLE_TRACING="false")
    assert dropped() == {"checks_for_errors"}
    counts = visits(Cubex("experiment/profile.cubex"))
    for name in "communicates_at_last", "communicates_by_pointer":
        assert counts[f"main/communicating/{name}"] == 2 * MANY
        assert counts[f"main/communicating/{name}/synchronise/MPI_Barrier"] == 2


def test_recovered_results_are_folded(hot):
    launch(hot, "uneven crash", status=None, **BUDGET)
    run("partitur recover experiment")
    assert dropped() == {"tiny"}
    for result in analyse():
        assert attribute(result, "Dropped") == "1"
        assert [count for path, count in visits(result).items() if path.endswith(("/work/rare", "/tiny"))] == [40]


SERIAL = """void cold(void) {} void kept(void) {} void other(void);
    static void namesake(void) {}
    int main(void) { cold(), other(); for (int i = 0; i < COUNT; i++) namesake(), kept(); }"""


def build_serial(compiler, count):
    write("other.c", "static void namesake(void) {} void other(void) { namesake(); }")
    build(compiler, write("serial.c", SERIAL), "other.c", f"-DCOUNT={count}")


@pytest.mark.parametrize("compiler", ["gcc", "clang", "gcc -static"])
def test_saved_filter_continues_the_users(compiler):
    build_serial(compiler, MANY)
    unfinished = write("own", "SCOREP_REGION_NAMES_BEGIN EXCLUDE cold INCLUDE kept")
    expected = {"main": 1, "main/other": 1, "main/kept": MANY}
    assert visits(measure(SCOREP_FILTERING_FILE=unfinished, **BUDGET)) == expected
    assert visits(measure(**saved_filter())) == expected


def test_few_calls_are_all_kept():
    build_serial("gcc", 20000)
    assert visits(measure(**BUDGET))["main/namesake"] == 20000
    assert not Path("experiment/partitur.filter").exists()


def test_overhead_grows_with_the_visits():
    build_serial("gcc", MANY // 4)
    exact, filtered = (float(attribute(measure(**rules), "Overhead")) for rules in ({}, name_filter("EXCLUDE kept")))
    assert 0 < filtered < 0.9 * exact


def test_polls_are_condensed(hot):
    polls = max(map(int, launch(hot, "polling", **BUDGET).stdout.split()))
    profile, analysis = analyse()
    paths = [f"main/polling/has_arrived{call}" for call in ("", "/MPI_Iprobe", "/MPI_Test")]
    assert [visits(profile)[path] for path in paths] == [polls] * 3
    assert all(0 < visits(analysis)[path] < polls / 10 for path in paths)
    for path in paths:
        assert analysis.values("time")[path] == pytest.approx(profile.values("time")[path], rel=0.01)
    waits = analysis.values("mpi_polling_wait")
    assert sum(waits.values()) == pytest.approx(sum(profile.values("time")[path] for path in paths[1:]), rel=0.2)
    assert attribute(analysis, "Overhead") == attribute(profile, "Overhead")


@pytest.mark.parametrize("ending", ["", "crash"])
def test_trace_ends_at_its_limit(hot, ending):
    result = launch(hot, f"chatter {ending}", status=None if ending else 0, PARTITUR_TRACE_LIMIT="1M")
    assert ending or not result.stderr
    profile, analysis = analyse()
    assert visits(profile)["main/chatter/rare"] == 220000 and attribute(profile, "Covers") is None
    assert all(path.stat().st_size < 1.1 * 2**20 for path in Path("experiment/traces").iterdir())
    rounds = [Trace("experiment").visits(rank)["main/chatter/synchronise"] for rank in (0, 1)]
    assert 100 < rounds[0] < 1000 and abs(rounds[0] - rounds[1]) <= 1
    begin, end, total = map(float, attribute(analysis, "Covers").split())
    assert begin == 0 < end < total and f"covers 0 s to {end:.3g} s" in run("scout experiment").stdout
    assert max(analysis.values("time", rank=rank)[""] for rank in (0, 1)) == pytest.approx(end, rel=0.01)


def test_limit_respects_free_space():
    build("gcc", "recursion.c", "-O2")
    assert not run_on_small_disk("5m", "app 1 400000", PARTITUR_TRACE_LIMIT="1G", **SETTINGS).stderr
    assert 2**20 < Path("experiment/traces/0.evt").stat().st_size < 2.5 * 2**20
    profile, analysis = analyse()
    assert visits(profile)["main/leaf"] == 400000 and attribute(analysis, "Covers")
