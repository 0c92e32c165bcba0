"""Manual instrumentation in C, C++ and Fortran."""

import re

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import TRACING, build, measure, name_filter, visits, write
from thread_checks import check_exclusive_times
from trace_reader import Trace

STRICT = ["-Wall", "-Wextra", "-Werror", "-O1"]


@pytest.fixture(scope="module", params=["gcc -pedantic -std=gnu99", "g++ -pedantic -x c++"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("user") / request.param[:3]
    build(f"--user {request.param}", PROGRAMS / "user.c", *STRICT, output=path)
    return path


def below(function, counts):
    prefix = f"main/{function}/"
    return {path.removeprefix(prefix): count for path, count in counts.items() if path.startswith(prefix)}


def measure_feature(program, feature, **environment):
    profile = measure([program, feature], **TRACING, **environment)
    check_exclusive_times(profile)
    return profile, Trace("experiment")


def test_regions(program):
    profile, trace = measure_feature(program, "regions")
    assert below("regions", visits(profile)) == below("regions", trace.visits()) == {
        "the loop": 1, "named_after_itself": 1, "named_after_itself/named_after_itself": 1,
        **{f"the loop/step {i}{rest}": 1 for i in (0, 1) for rest in ("", "/global", "/global/leaf")}}
    loop = profile.regions["the loop"]
    assert (loop.findtext("paradigm"), loop.findtext("role"), loop.get("mod"), loop.get("begin")) == (
        "user", "loop", str(PROGRAMS / "user.c"), "29")


def test_filtered_regions(program):
    profile, _ = measure_feature(program, "regions", **name_filter(r"EXCLUDE step* the\ loop named*"))
    assert below("regions", visits(profile)) == {"global": 2, "global/leaf": 2}


def test_dynamic_regions(program):
    profile, trace = measure_feature(program, "dynamic")
    assert below("dynamic", visits(profile)) == {**{f"step/instance={i}": 1 for i in (1, 2, 3)},
                                                 **{f"step/instance={i}/leaf": i for i in (1, 2, 3)}}
    assert below("dynamic", trace.visits()) == {"step": 3, "step/leaf": 6}


def parameters_of(node):
    return tuple((parameter.get("parkey"), parameter.get("parvalue")) for parameter in node.findall("parameter"))


def test_parameters(program):
    profile, trace = measure_feature(program, "parameters")
    counts = {parameters_of(node): row[0] for node, row in profile.stored_rows("visits").items()
              if profile.names[node] == "with_parameters"}
    seed = ("seed", str(2**64 - 1))
    assert counts == {(("size", "-1"), ("method", "a<b"), seed): 3, (("size", "7"), ("method", "a<b"), seed): 2,
                      (("size", "7"), ("method", "other"), seed): 1}
    assert visits(profile)["main/parameters/with_parameters/leaf"] == 9
    assert [event["value"] for event in trace.select("PARAMETER_INT64")] == [-1, 7] * 3
    assert [event["value"] for event in trace.select("PARAMETER_STRING")] == ["a<b"] * 5 + ["other"]


def test_metrics(program):
    profile, _ = measure_feature(program, "metrics")
    assert profile.values("flops") == {"main/metrics": 7} and profile.values("local_error") == {"main/metrics": 2.25}
    assert re.findall(r'"([^"]+)" <\d+>; \w+; ([-.\d]+)', run("otf2-print experiment/traces.otf2").stdout) == [
        ("flops", "10"), ("flops", "-3"), ("local error", "0.25"), ("local error", "2")]
    run("scout experiment")
    assert max(Cubex("experiment/scout.cubex").values("local_error").values()) == 2.25


def user_topology(profile, name):
    (grid,) = (cart for cart in profile.anchor.iter("cart") if cart.get("name") == name)
    return ([(dim.get("name"), dim.get("size"), dim.get("periodic")) for dim in grid.iter("dim")],
            [coord.text.strip() for coord in grid.iter("coord")])


def test_topology(program):
    profile, trace = measure_feature(program, "topology")
    assert user_topology(profile, "grid") == ([("x", "3", "true"), ("y", "4", "false")], ["2 1"])
    assert [fields["name"] for fields in trace.definitions["CART_TOPOLOGY"].values()] == ["grid"]


def test_rewind(program):
    profile, trace = measure_feature(program, "rewinding")
    assert below("rewinding", visits(profile)) == {"attempt": 3, "attempt/leaf": 60002}
    assert below("rewinding", trace.visits()) == {"attempt": 3, "attempt/leaf": 2}


def test_recording_off_and_on(program):
    profile, trace = measure_feature(program, "switching")
    assert below("switching", visits(profile)) == {"leaf": 2, "MEASUREMENT OFF": 1}
    assert profile.values("time")["main/switching/MEASUREMENT OFF"] > 0.0199
    assert [event["mode"] for event in trace.select("MEASUREMENT_ON_OFF")] == ["OFF", "ON"]


def test_selective_recording(program):
    write("selection", "\ufeff# only some steps\r\nstep\t0, 2:9\r\nabsent")
    profile, trace = measure_feature(program, "dynamic", SCOREP_SELECTIVE_CONFIG_FILE="selection")
    assert trace.visits() == {"step": 2, "step/leaf": 4}
    write("selection", "step 0\nstep 3:1")
    assert "selection:2: '3:1'" in run([program], status=1, SCOREP_SELECTIVE_CONFIG_FILE="selection").stderr


def test_each_mistake_costs_one_warning(program):
    warnings = run([program, "mistakes"], SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING).stderr
    assert re.findall("region '(.*)'", warnings) == ["inner", "never begun", "forgotten"]
    in_profile = below("mistakes", visits(Cubex("experiment/profile.cubex")))
    assert in_profile == below("mistakes", Trace("experiment").visits()) == {
        "outer": 3, "outer/inner": 3, "forgets_to_end": 3, "forgets_to_end/forgotten": 3, "leaf": 3}


def test_scoped_regions():
    build("--user g++ -x c++", "user.c", "-O0")
    assert below("scopes", visits(measure("./app scopes"))) == {"outer": 1, "outer/inner": 1, "outer/leaf": 1}


def test_region_that_is_never_ended():
    build("--user --nocompiler gcc", write("open.c", """#include <scorep/SCOREP_User.h>
        int main(void) { SCOREP_USER_REGION_BY_NAME_BEGIN("all", 0) }"""))
    assert "'all' was never ended" in run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment").stderr
    assert visits(Cubex("experiment/profile.cubex")) == {"all": 1}


def test_ranks_and_threads_merge_their_own_definitions():
    build("--user mpicc", write("ranks.c", """#include <mpi.h>
        #include <omp.h>
        #include <scorep/SCOREP_User.h>
        int main(void) {
            int rank;
            MPI_Init(0, 0);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            SCOREP_USER_METRIC_LOCAL(own) SCOREP_USER_METRIC_LOCAL(shared)
            SCOREP_USER_METRIC_INIT(own, rank ? "odd" : "even", "", 1, 1)
            SCOREP_USER_METRIC_INIT(shared, "shared", "", 1, 1)
            SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
            SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 0, "rank")
            SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 0, "thread")
            SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
            #pragma omp parallel num_threads(2)
            {
                SCOREP_USER_REGION_BY_NAME_BEGIN("part", 0)
                SCOREP_USER_PARAMETER_INT64("thread", omp_get_thread_num())
                SCOREP_USER_METRIC_UINT64(own, 1) SCOREP_USER_METRIC_UINT64(shared, 10 + rank)
                SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, rank, omp_get_thread_num())
                SCOREP_USER_REGION_BY_NAME_END("part")
            }
            MPI_Finalize();
        }"""), "-fopenmp")
    profile = measure("mpirun -np 2 ./app", **TRACING)
    Trace("experiment")
    assert sorted(profile.stored_rows("shared").values()) == [(0, 10, 0, 11), (10, 0, 11, 0)]
    assert sorted(profile.stored_rows("odd").values()) == [(0, 0, 0, 1), (0, 0, 1, 0)]
    assert sorted(user_topology(profile, "grid")[1]) == ["0 0", "0 1", "1 0", "1 1"]


@pytest.mark.parametrize("form", ["-ffixed-form", "-ffree-form"])
def test_fortran(form):
    build("--user --nocompiler gfortran", "user.F", form, "-g", "-w")
    profile = measure(**TRACING)
    assert visits(profile) == {"loop": 3, "loop/by name": 3, "loop/by name/work": 3, "try": 1, "try/work": 1,
                               "MEASUREMENT OFF": 1}
    assert "try/work" not in Trace("experiment").visits()
    assert profile.values("items") == {"loop": 15}
    assert [parameters_of(node) for node in profile.nodes if profile.names[node] == "loop"] == [(("kind", "by name"),)]
    assert user_topology(profile, "line") == ([("x", "5", "true")], ["4"])
    assert profile.regions["loop"].get("mod") == str(PROGRAMS / "user.F")


def test_macros_vanish_without_the_option():
    build("gcc", "user.c", *STRICT)
    assert below("regions", visits(measure("./app regions"))) == {"leaf": 2, "named_after_itself": 1}
    build("gfortran", "user.F")
    assert visits(measure()) == {"user": 1, "user/work": 5}


def test_a_forked_child_does_not_wait_for_a_lock_of_its_parent():
    """The thread stands for one that defines a region or writes a checkpoint just then."""
    build("--user --nocompiler gcc", write("forks.c", """
        #include <pthread.h>
        #include <scorep/SCOREP_User.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void partitur_lock_process(void), partitur_unlock_process(void);
        static volatile int step;
        static void *hold_lock(void *unused) {
            partitur_lock_process();
            for (step = 1; step == 1;) usleep(100);
            partitur_unlock_process();
            return unused;
        }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, NULL, hold_lock, NULL);
            while (step == 0) usleep(100);
            pid_t child = fork();
            if (child == 0) {
                SCOREP_USER_METRIC_LOCAL(metric)
                SCOREP_USER_METRIC_INIT(metric, "metric", "#", SCOREP_USER_METRIC_TYPE_INT64, 0)
                SCOREP_USER_REGION_BY_NAME_BEGIN("child", SCOREP_USER_REGION_TYPE_COMMON)
                SCOREP_USER_REGION_BY_NAME_END("child")
                SCOREP_RECORDING_OFF()
                _exit(0);
            }
            step = 2;
            for (int polls = 0; polls < 1000; polls++, usleep(10000))
                if (waitpid(child, NULL, WNOHANG) == child) return pthread_join(thread, NULL);
            kill(child, SIGKILL);
            return 1;
        }"""), "-pthread")
    assert "child" not in visits(measure())
