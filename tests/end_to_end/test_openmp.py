"""OpenMP on libgomp and libomp."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import TRACING, build, measure, visits, write
from thread_checks import check_exclusive_times, check_locks, check_tasks, check_teams
from trace_reader import Trace

SOURCE = (PROGRAMS / "openmp.c").read_text().splitlines()


@pytest.fixture(scope="module", params=["gcc -O2", "gcc -O0", "clang -O2"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("openmp") / request.param.split()[0]
    build(request.param, PROGRAMS / "openmp.c", "-fopenmp", output=path)
    return path


def measure_feature(program, feature, **environment):
    profile = measure([program, feature], OMP_WAIT_POLICY="passive", **TRACING, **environment)
    trace = Trace("experiment")
    check_teams(trace)
    check_exclusive_times(profile)
    return profile, trace


def named(construct, function, directive=None):
    """The name of the first such construct in the function."""
    start = SOURCE.index(next(line for line in SOURCE if re.match(rf"int {function}\(", line)))
    line = next(n for n in range(start, len(SOURCE)) if SOURCE[n].startswith(f"#pragma omp {directive or construct}"))
    return f"!$omp {construct} @openmp.c:{line + 1}"


def by_construct(profile, **location):
    """Visits by the last name on the path, without its place."""
    counts = Counter()
    for path, count in visits(profile, **location).items():
        counts[re.sub(r" @.*", "", path.replace("for/do", "for").rsplit("/", 1)[-1]).removeprefix("!$omp ")] += count
    return counts


def test_barriers_and_call_paths_of_workers(program):
    profile, _ = measure_feature(program, "barriers")
    region = f"main/barriers/{named('parallel', 'barriers')}"
    assert profile.locations == [(0, 0), (0, 1), (0, 2)]
    for thread in range(3):
        counts = visits(profile, thread=thread)
        assert counts[region] == counts[f"{region}/{named('barrier', 'barriers')}"] == 1
        assert counts.get("main") == (1 if thread == 0 else None)
        assert by_construct(profile, thread=thread)["work"] == 4
        assert by_construct(profile, thread=thread)["implicit barrier"] == 2

        # All wait for thread 1 at the end, and no longer than the master does.
        time = profile.values("time", thread=thread)
        waiting = sum(value for path, value in time.items() if "implicit barrier" in path)
        assert thread == 1 or waiting > 0.03
        assert time[region] < profile.values("time", thread=0)["main/barriers"] - 0.19
        assert thread == 0 or time["main"] == pytest.approx(time[region])


def test_barriers_are_not_classified_without_the_source():
    shutil.copy(PROGRAMS / "openmp.c", "moved.c")
    build("gcc", "moved.c", "-O2", "-fopenmp")
    Path("moved.c").unlink()
    counts = by_construct(measure("./app barriers"))
    assert (counts["explicit or implicit barrier"], counts["barrier"], counts["implicit barrier"]) == (6, 0, 3)


def test_worksharing(program):
    profile, _ = measure_feature(program, "worksharing")
    counts = by_construct(profile)
    names = "parallel", "for", "ordered", "ordered sblock", "single", "sections", "work"
    assert [counts[name] for name in names] == [
        4, 6, 4, 4, 2, 2, 16]
    assert named("for" if program.name == "gcc" else "for/do", "worksharing", "for") in profile.regions
    assert named("single", "worksharing") in profile.regions


def test_critical_sections_and_locks(program):
    profile, trace = measure_feature(program, "exclusion")
    counts = by_construct(profile)
    assert {name: count for name, count in counts.items() if re.match("omp_|critical", name)} == {
        "critical": 120, "critical sblock": 120, "omp_set_lock": 60, "omp_unset_lock": 60, "omp_set_nest_lock": 120,
        "omp_unset_nest_lock": 120, "omp_init_lock": 1, "omp_init_nest_lock": 1, "omp_destroy_lock": 1,
        "omp_destroy_nest_lock": 1}
    assert named("critical", "exclusion") in profile.regions
    assert check_locks(trace) == [60] * 4


def test_recursive_and_untied_tasks(program):
    profile, trace = measure_feature(program, "tasks")
    counts = visits(profile)
    assert check_tasks(trace) == by_construct(profile)["create task"] == 464
    for directive in "task shared(a)", "task shared(b)":
        task = named("task", "fibonacci", directive)
        assert counts[f"TASKS/{task}"] == counts[f"TASKS/{task}/fibonacci"] == 232
        stubs = [path for path in counts if path.startswith("main") and path.endswith(task)]
        assert sum(counts[path] for path in stubs) == 232
        time = profile.values("time")
        assert sum(time[path] for path in stubs) == pytest.approx(time[f"TASKS/{task}"])


def test_dependences_copied_data_taskloop_and_detach(program):
    profile, trace = measure_feature(program, "task_data")
    assert check_tasks(trace) == 14
    assert by_construct(profile)["taskloop"] == 1


def test_nested_and_varying_teams(program):
    profile, trace = measure_feature(program, "nesting")
    assert len(profile.locations) == 6
    (path,) = (path for path in visits(profile) if path.endswith("/work"))
    assert path.count("!$omp parallel") == 2 and visits(profile)[path] == 120
    assert len(trace.select("THREAD_FORK")) == 90


def test_cancellation(program):
    profile, _ = measure_feature(program, "cancellation", OMP_CANCELLATION="true")
    counts = visits(profile)
    assert counts["main/cancellation/work"] == 1
    assert counts[f"main/cancellation/{named('parallel', 'cancellation')}/work"] == 3


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fortran(level):
    build("gfortran", "openmp.f90", level, "-fopenmp")
    profile = measure(**TRACING)
    region, counts = "threads/!$omp parallel @openmp.f90:12", visits(profile)
    assert counts[region] == counts[f"{region}/omp_set_lock"] == counts[f"{region}/!$omp barrier @openmp.f90:15"] == 2
    assert counts[f"{region}/!$omp for @openmp.f90:16/work"] == 6
    assert counts["TASKS/!$omp task @openmp.f90:21/work"] == 2
    assert check_locks(Trace("experiment")) == [2]


def test_trace_only(program):
    run([program, "tasks"], SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_ENABLE_PROFILING="false", **TRACING)
    assert check_tasks(Trace("experiment")) == 464


@pytest.mark.parametrize("teams", [1, 2])
def test_teams_on_libomp(teams):
    build("clang", write("teams.c", """void work(void) { __asm__(""); }
        int main(void) {
            for (int i = 0; i < 3; i++) {
                #pragma omp teams num_teams(TEAMS) thread_limit(2)
                #pragma omp parallel num_threads(2)
                work();
            }
        }"""), "-O2", "-fopenmp", f"-DTEAMS={teams}")
    profile = measure(KMP_TEAMS_THREAD_LIMIT="4", OMP_NUM_THREADS="2", **TRACING)
    check_teams(Trace("experiment"))
    check_exclusive_times(profile)
    assert visits(profile)["main/!$omp teams @teams.c:4/!$omp parallel @teams.c:5/work"] == 6 * teams
    assert len(profile.locations) == 2 * teams


def test_helper_threads_of_libomp_show_only_their_tasks():
    build("clang", write("target.c", """void work(void) { __asm__(""); }
        int main(void) {
            for (int i = 0; i < 20; i++) {
                #pragma omp target nowait
                work();
                #pragma omp taskwait
            }
        }"""), "-O2", "-fopenmp")
    profile = measure(**TRACING)
    assert by_construct(profile) == {"main": 1, "create task": 20, "taskwait": 20, "task": 20, "work": 20}
    assert len(profile.locations) <= 9
    assert "incomplete" not in run("scout experiment/traces.otf2").stderr


def test_untied_tasks_that_overflow_the_queue_of_libomp():
    build("clang", write("untied.c", """
        void branch(int depth) {
            for (int i = 0; depth && i < 600; i++) {
        #pragma omp task untied
                {
        #pragma omp taskyield
                    branch(depth - 1);
        #pragma omp taskyield
                }
            }
        #pragma omp taskwait
        }
        int main(void) {
        #pragma omp parallel num_threads(3)
        #pragma omp single
            branch(2);
        }"""), "-O2", "-fopenmp")
    run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment", OMP_WAIT_POLICY="passive")
    counts = visits(Cubex("experiment/profile.cubex"))
    in_tasks = {path.split("/")[2]: count for path, count in counts.items() if re.fullmatch("TASKS/[^/]*/[^/]*", path)}
    assert in_tasks["branch"] == 600 + 600 * 600 and not any("taskwait/" in path for path in counts if "TASKS" in path)
    assert sum(count for path, count in counts.items() if re.fullmatch("TASKS/[^/]*", path)) == 600 + 600 * 600


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_recording_that_resumes_inside_a_region(compiler):
    build(f"--user {compiler}", write("resumed.c", """
        #include <omp.h>
        #include <scorep/SCOREP_User.h>
        void later(void) {}
        int main(void) {
            SCOREP_RECORDING_OFF()
        #pragma omp parallel num_threads(2)
            if (omp_get_thread_num() == 0) {
                SCOREP_RECORDING_ON()
            }
            later();
        }"""), "-fopenmp")
    assert visits(measure(OMP_WAIT_POLICY="passive")) == {"main": 1, "main/MEASUREMENT OFF": 1, "main/later": 1}
