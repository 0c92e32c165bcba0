"""Call paths from the stack, and samples, in programs that were built as usual."""

import re
import shutil
import signal
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import SHARED, needs_shared, run
from measuring import build, measure, name_filter, write
from plain_runs import attributes, build_plainly, calls_of, marked_line, place_of, run_as_it_is
from trace_reader import Trace

on_each_compiler = pytest.mark.parametrize("compiler", [
    "gcc", pytest.param("clang", marks=pytest.mark.skipif(not shutil.which("clang"), reason="clang is absent"))])

REAL_CALLS = {"main/left/meet": 75, "main/right/meet": 25, "main/grows/meet": 100, "main/recurses/meet": 50,
              "main/recurses/recurses/recurses/meet": 50}
ALL_CALLS = {**REAL_CALLS, "main/outer/inner/meet": 1, "main/jumps_first/jumps_on/jumps_to_mpi": 1,
             "main/jumps_either_way": 1}


def build_paths(compiler, *flags):
    build_plainly(f"mpicc.mpich -cc={compiler}", "paths.c", "-O2", *flags)


@on_each_compiler
@pytest.mark.parametrize("debug", ["-gdwarf-4", "-gdwarf-5"])
def test_each_call_has_its_own_path_with_inlined_and_tail_called_functions(compiler, debug):
    build_paths(compiler, debug)
    _, profile = run_as_it_is("./app")
    assert calls_of(profile, "MPI_Barrier") == ALL_CALLS
    assert calls_of(Cubex("experiment/scout.cubex"), "MPI_Barrier") == ALL_CALLS
    assert place_of(profile, "main/left/meet/MPI_Barrier") == marked_line("paths.c", "line of the barrier")
    Trace(Path("experiment"))


def test_without_debug_information_only_the_first_tail_call_is_known():
    build_paths("gcc", "-fno-plt", "-no-pie")
    _, profile = run_as_it_is("-s ./app")
    assert calls_of(profile, "MPI_Barrier") == {**REAL_CALLS, "main/meet": 1, "main/jumps_first": 1,
                                                "main/jumps_either_way": 1}


def test_a_stripped_program_has_main_and_the_addresses_of_its_functions():
    build_paths("gcc", "-g")
    addresses = {name: int(address, 16) for address, name in re.findall(r"(\w+) T (\w+)", run("nm app").stdout)}
    run("objcopy --only-keep-debug app app.debug")
    run("objcopy --strip-all --add-gnu-debuglink=app.debug app")
    assert calls_of(run_as_it_is("-s ./app")[1], "MPI_Barrier") == ALL_CALLS
    Path("app.debug").unlink()
    shutil.rmtree("experiment")
    calls = calls_of(run_as_it_is("-s ./app")[1], "MPI_Barrier")
    assert calls[f"main/app+{addresses['right']:#x}/app+{addresses['meet']:#x}"] == 25


def test_a_filter_folds_functions_into_their_callers():
    build_paths("gcc", "-g")
    _, profile = run_as_it_is("-s ./app", **name_filter("EXCLUDE * INCLUDE main right"))
    assert calls_of(profile, "MPI_Barrier") == {"main": 278, "main/right": 25}


@pytest.mark.parametrize("option, inlining_path",
                         [("--nocompiler", "main/outer/inner/meet"), ("--compiler", "main/meet")])
def test_the_setting_works_in_programs_built_with_scorep(option, inlining_path):
    build(f"{option} mpicc.mpich", "plain/paths.c", "-O2", "-g", "-fno-optimize-sibling-calls")
    profile = measure(SCOREP_ENABLE_UNWINDING="true", SCOREP_SAMPLING_EVENTS="")
    assert calls_of(profile, "MPI_Barrier") == {
        **REAL_CALLS, inlining_path: 1, "main/jumps_first/jumps_on/jumps_to_mpi": 1,
        "main/jumps_either_way/jumps_first/jumps_on/jumps_to_mpi": 1}
    assert "Partitur::Sampling" not in attributes(profile)


@pytest.mark.parametrize("option", ["--nocompiler", "--compiler"])
def test_unwinding_with_user_regions_and_pauses(option):
    build(f"--user {option} gcc", write("app.c", """
        #include <scorep/SCOREP_User.h>
        #include <unistd.h>
        void rests(void) { usleep(100000); }
        void ends(void) { SCOREP_USER_REGION_BY_NAME_END("phase"); }
        int main(void) {
            SCOREP_USER_REGION_BY_NAME_BEGIN("phase", SCOREP_USER_REGION_TYPE_COMMON);
            rests();
            ends();
            SCOREP_RECORDING_OFF();
            rests();
            SCOREP_RECORDING_ON();
            return 0;
        }"""))
    times = measure(SCOREP_ENABLE_UNWINDING="true").values("time")
    assert {path for path, time in times.items() if time > 0.05} == {
        "", "main", "main/phase", "main/phase/rests", "main/phase/rests/usleep", "main/MEASUREMENT OFF"}


@pytest.mark.parametrize("events, period", [("timer@20000", "0.02"), ("perf_cycles@100000000", "0.04")])
def test_the_period_can_be_set(events, period):
    build("--nocompiler gcc", write("empty.c", "int main(void) { return 0; }"))
    profile = measure(SCOREP_ENABLE_UNWINDING="true", SCOREP_SAMPLING_EVENTS=events)
    assert attributes(profile)["Partitur::Sampling"] == period
    refusal = run("./app", 1, SCOREP_ENABLE_UNWINDING="true", SCOREP_SAMPLING_EVENTS="timer@often").stderr
    assert "SCOREP_SAMPLING_EVENTS='timer@often' cannot be used" in refusal


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_samples_name_code_that_computes_sleeps_or_blocks_and_interrupt_nothing(level):
    build_plainly("gcc", "phases.c", level, "-g")
    result, profile = run_as_it_is("./app")
    own_times = {name: float(time) for name, time in map(str.split, result.stdout.splitlines())}
    analysis = Cubex("experiment/scout.cubex")
    for results in profile, analysis:
        times = results.values("time")
        assert {name: times[f"main/{name}"] for name in own_times} == pytest.approx(own_times, rel=0.3, abs=0.05)
        assert times["main/sleeps/nanosleep"] == pytest.approx(times["main/sleeps"])
        assert 0 < float(attributes(results)["Partitur::Sampling"]) <= 0.01
    assert place_of(profile, "main/computes") == marked_line("phases.c", "the hottest line")


def test_samples_go_on_after_checkpoints_and_survive_a_crash():
    build_plainly("gcc", write("app.c", """
        #include <stdlib.h>
        #include <time.h>
        /* Reading the clock lets a busy kernel switch threads between its ticks, at which alone it checks timers. */
        #define SPIN(name, end) void name(void) { while (clock() < end) for (volatile int i = 0; i < 1 << 24; i++); }
        SPIN(early, 150000)
        SPIN(late, 300000)
        int main(void) { early(); late(); abort(); }"""))
    _, profile = run_as_it_is("./app", 128 + signal.SIGABRT, PARTITUR_CHECKPOINT="0.02")
    for results in profile, Cubex("experiment/scout.cubex"):
        times = results.values("time")
        assert times["main/early"] > 0.05 and times["main/late"] > 0.05


def test_gaps_shorter_than_the_period_get_their_share():
    build_plainly("mpicc.mpich", write("short.c", """
        #include <mpi.h>
        #define SPIN(name, count) void name(void) { for (volatile int i = 0; i < count; i++); }
        SPIN(long_part, 60000)
        SPIN(short_part, 20000)
        int main(void) {
            MPI_Init(0, 0);
            for (int i = 0; i < 4000; i++) {
                long_part();
                MPI_Barrier(MPI_COMM_SELF);
                short_part();
                MPI_Barrier(MPI_COMM_WORLD);
            }
            return MPI_Finalize();
        }"""))
    times = run_as_it_is("-s ./app")[1].values("time")
    assert times["main/long_part"] > times["main/short_part"] > 0
    assert times["main/long_part"] + times["main/short_part"] > 0.6 * (times["main"] - times["main/MPI_Init"])


def build_plugins(compiler, work):
    write("plugin.c", f"""
        __attribute__((noinline)) void NAME(void) {{ volatile char room[ROOM]; room[0] = 0; {work}; room[0]++; }}
        void enter(void) {{ NAME(); __asm__ volatile(""); }}""")
    for name, room in ("first", 1000), ("second", 2000):
        build_plainly(compiler, "plugin.c", "-O1", "-shared", "-fPIC", f"-DNAME={name}", f"-DROOM={room}",
                      output=f"{name}.so")


def test_what_is_known_of_a_call_site_goes_with_its_library():
    build_plugins("mpicc.mpich -include mpi.h", "MPI_Barrier(MPI_COMM_WORLD)")
    build_plainly("mpicc.mpich", write("app.c", """
        #include <dlfcn.h>
        #include <mpi.h>
        int main(void) {
            MPI_Init(0, 0);
            for (int i = 0; i < 9; i++) {
                void *library = dlopen(i % 3 ? "./first.so" : "./second.so", RTLD_NOW);
                ((void (*)(void))dlsym(library, "enter"))();
                dlclose(library);
            }
            return MPI_Finalize();
        }"""))
    assert calls_of(run_as_it_is("-s ./app")[1], "MPI_Barrier") == {"main/enter/first": 6, "main/enter/second": 3}


def test_samples_are_safe_in_malloc_the_loader_exceptions_handlers_and_coroutines():
    build_plugins("gcc", "")
    build_plainly("g++", "hazards.cpp", "-O2", "-g", "-pthread")
    result, profile = run_as_it_is("./app")
    assert result.stdout == "0 failures\n"
    paths = profile.values("time")
    for pattern in ("allocates/.*(malloc|free)", "loads/.*dlopen", "throws/.*fails/(__cxa_throw|_Unwind_Resume)",
                    "handles/.*raise/spins"):
        assert any(re.search(pattern, path) for path in paths), pattern
    assert calls_of(profile, "pthread_join") == {"main/std::thread::join()": 5}
    Trace(Path("experiment"))


@needs_shared
def test_planted_waits_have_their_paths_and_their_culprit():
    build_plainly("mpicc.openmpi", SHARED / "workloads/waits_mpi.c", "-O2", "-g", "-fno-optimize-sibling-calls")
    result, _ = run_as_it_is("mpirun.openmpi -np 4 ./app")
    analysis = Cubex("experiment/scout.cubex")
    for metric, path, planted in [("mpi_latesender", "main/chain/MPI_Recv", 0.3),
                                  ("mpi_latesender", "main/late_sender/MPI_Recv", 0.1),
                                  ("mpi_latereceiver", "main/late_receiver/MPI_Ssend", 0.08),
                                  ("mpi_wait_nxn", "main/uneven_allreduce/MPI_Allreduce", 0.18),
                                  ("mpi_latebroadcast", "main/late_broadcast/MPI_Bcast", 0.18)]:
        assert analysis.values(metric)[path] == pytest.approx(planted, rel=0.5)
    delays = {path: cost for path, cost in analysis.values("delay_latesender", rank=0).items() if "chain" in path}
    assert max(delays, key=delays.get) == "main/chain/culprit/work/nanosleep"
    assert "culprit" in result.stderr


@on_each_compiler
def test_openmp_constructs_have_their_paths_on_all_threads(compiler):
    build_plainly(compiler, write("teams.c", """
        #include <omp.h>
        #include <unistd.h>
        #define KEEP __attribute__((noinline))
        volatile int count;
        KEEP void locks(omp_lock_t *lock) { omp_set_lock(lock); count++; omp_unset_lock(lock); count++; }
        KEEP void guards(omp_lock_t *lock) {
            #pragma omp critical
            locks(lock);
            count++;
        }
        KEEP void rests(void) { usleep(100000); count++; }
        KEEP void forks(omp_lock_t *lock) {
            #pragma omp parallel num_threads(3)
            {
                guards(lock);
                #pragma omp task
                { locks(lock); count++; }
                if (omp_get_thread_num() == 2)
                    rests();
            }
        }
        int main(void) { static omp_lock_t lock; omp_init_lock(&lock); forks(&lock); forks(&lock); return 0; }
        """), "-O2", "-g", "-fopenmp")
    _, profile = run_as_it_is("./app", OMP_WAIT_POLICY="passive")
    region = "main/forks/!$omp parallel @teams.c:14"
    assert {re.sub(r"(critical|sblock|task) @teams.c:\d+", r"\1", path): count
            for path, count in calls_of(profile, "omp_set_lock").items()} == {
        f"{region}/guards/!$omp critical/!$omp critical sblock/locks": 6, "TASKS/!$omp task/locks": 6}
    assert profile.values("time", thread=2)[f"{region}/rests/usleep"] > 0.1
    Trace(Path("experiment"))


@on_each_compiler
def test_waiting_for_an_openmp_lock_is_in_the_lock(compiler):
    build_plainly(compiler, write("app.c", """
        #include <omp.h>
        #include <unistd.h>
        void takes(omp_lock_t *lock) { omp_set_lock(lock); usleep(200000); omp_unset_lock(lock); }
        int main(void) {
            omp_lock_t lock;
            omp_init_lock(&lock);
            #pragma omp parallel num_threads(2)
            takes(&lock);
        }"""), "-g", "-fopenmp")
    run_as_it_is("./app")
    waits = Cubex("experiment/scout.cubex").values("omp_lock_contention_api")
    assert [path.partition("@app.c:8/")[2] for path, time in waits.items() if time > 0.1] == ["takes/omp_set_lock"]


def test_fortran_has_its_procedures_but_not_the_bindings():
    build_plainly("mpif90.openmpi", write("app.f90", """
        module solver
        contains
          subroutine exchange()
            use mpi
            integer :: status
            call MPI_Barrier(MPI_COMM_WORLD, status)
          end subroutine
        end module
        program model
          use mpi
          use solver
          integer :: status
          call MPI_Init(status)
          call exchange()
          call MPI_Finalize(status)
        end program"""), "-O2", "-g")
    _, profile = run_as_it_is("-s mpirun.openmpi -np 2 ./app")
    assert calls_of(profile, "MPI_Barrier") == {"model/solver::exchange": 2}
    assert place_of(profile, "model/solver::exchange/MPI_Barrier")[1] == 7


def test_a_stack_that_is_too_deep_says_so():
    build_plainly("gcc", write("deep.c", """
        #include <unistd.h>
        void descend(int depth) { if (depth) descend(depth - 1); else lseek(0, 0, SEEK_CUR); }
        int main(void) { descend(50000); return 0; }"""))
    ((path, count),) = calls_of(run_as_it_is("-s ./app")[1], "lseek").items()
    assert count == 1 and path.startswith("UNKNOWN CALLERS/descend/descend/")


WORK = """
    #include <setjmp.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <time.h>
    #include <unistd.h>
    static void work(void) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
            for (volatile int i = 0; i < 10000; i++);
    }"""


def test_samples_go_on_after_a_jump_out_of_a_blocked_call():
    build_plainly("gcc", write("app.c", WORK + """
        static sigjmp_buf timeout;
        static void give_up(int number) { siglongjmp(timeout, 1); }
        int main(void) {
            int ends[2];
            signal(SIGALRM, give_up);
            if (pipe(ends) == 0 && !sigsetjmp(timeout, 1) && ualarm(20000, 0) == 0)
                return read(ends[0], &(char){0}, 1);
            work();
        }"""))
    assert "main/work" in run_as_it_is("./app")[1].values("time")


def test_samples_stay_off_the_programs_signal_stack():
    build_plainly("gcc", write("app.c", WORK + """
        int main(void) {
            static char stack[1 << 16];
            sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
            work();
            for (size_t i = 0; i < sizeof stack; i++)
                if (stack[i])
                    return 1;
        }"""))
    assert "main/work" in run_as_it_is("./app")[1].values("time")
