"""Visits and call paths are exact, and the hooks leave the program as it is."""

from pathlib import Path

import pytest

from harness import PROGRAMS, run
from measuring import TRACING, build, measure, name_filter, visits, write
from trace_reader import Trace

LEVELS = ["-O0", "-O2", "-O3"]

# Clang and link-time optimisation remove calls that have no effect.
EFFECTS = '-DEFFECT=__asm__("")'

C_VISITS = {
    "main": 1, "main/called_once": 1, "main/specialised": 2, "main/small_loop": 10, "main/empty": 10,
    "main/countdown": 1, "main/countdown/countdown": 1, "main/countdown/countdown/countdown": 1,
    "main/tail_caller": 10, "main/tail_caller/tail_callee": 10,
    "main/tail_caller/tail_callee/twin_a": 10, "main/tail_caller/tail_callee/twin_b": 10,
}


@pytest.mark.parametrize("compiler, flags", [
    *(("gcc", level) for level in LEVELS), ("gcc", "-Os"), ("gcc", f"-O3 -flto {EFFECTS}"),
    ("gcc", "-O2 -fomit-frame-pointer"),
    ("gcc", "-O2 -s"), ("gcc", "-O2 -g0 -Wl,-O1,--strip-all"), ("gcc", "-O2 -static"), ("gcc", "-O2 -static-pie"),
    ("gcc", "-O2 -no-pie -fno-pie"), ("gcc", "-O2 -g3 -gsplit-dwarf -fcf-protection -fno-plt"), ("gcc", "-O2 -g -gz"),
    ("clang", "-O0"), ("clang", f"-O2 -static -s {EFFECTS}"), ("clang", f"-O3 -fomit-frame-pointer {EFFECTS}"),
])
def test_visits_in_c(compiler, flags):
    build(compiler, "visits.c", *flags.split())
    profile = measure(**TRACING)
    assert visits(profile) == Trace("experiment").visits() == C_VISITS
    region = profile.regions["small_loop"]
    assert region.get("mod") == str(PROGRAMS / "visits.c")
    assert int(region.get("begin")) in (14, 15) and int(region.get("end")) in (20, 21)


@pytest.mark.parametrize("flags", ["-O0", f"-O2 -fno-inline {EFFECTS}"])
def test_portable_hooks_of_gcc(flags):
    build("--nocompiler gcc", "visits.c", "-finstrument-functions", "-fno-omit-frame-pointer", *flags.split())
    assert visits(measure(**TRACING)) == Trace("experiment").visits() == C_VISITS
    assert visits(measure(**name_filter("EXCLUDE * INCLUDE main twin_a"))) == {"main": 1, "main/twin_a": 10}


@pytest.mark.parametrize("flags", ["-O2", "-O3 -fno-plt", "-O2 -static", "-O2 -no-pie -fno-pie"])
def test_inlined_functions_count_as_their_callers(flags):
    build("gcc", write("inlined.c", """void leaf(void) { __asm__(""); }
        static inline int inner(int n) { if (n % 2) leaf(); return n; }
        static inline int outer(int n) { return inner(n) + inner(n + 1); }
        int host(int n) { n = outer(n); leaf(); return n; }
        int main(void) { int sum = 0; for (int i = 0; i < 10; i++) sum += host(i); return sum != 100; }"""),
          *flags.split())
    assert visits(measure(**TRACING)) == Trace("experiment").visits() == {
        "main": 1, "main/host": 10, "main/host/leaf": 20}
    assert visits(measure(**name_filter("EXCLUDE host"))) == {"main": 1, "main/leaf": 20}


def test_library_function_whose_address_the_program_takes():
    build("gcc", write("work.c", "void work(void) {}"), "-O2", "-shared", "-fPIC", output="libwork.so")
    build("gcc", write("main.c", """void work(void);
        int main(void) { void (*volatile pointer)(void) = work; pointer(); work(); }"""),
          "-O2", "-no-pie", "-fno-pie", "./libwork.so")
    assert visits(measure()) == {"main": 1, "main/work": 2}


def test_large_frame_after_a_jump():
    build("gcc", write("jump.c", """#include <setjmp.h>
        jmp_buf back;
        void leap(void) { longjmp(back, 1); }
        void small(void) { leap(); }
        void large(void) { volatile char untouched[4096]; untouched[0] = 0; }
        int main(void) { if (!setjmp(back)) small(); large(); }"""), "-O2")
    assert visits(measure()) == {"main": 1, "main/small": 1, "main/small/leap": 1, "main/large": 1}


@pytest.mark.parametrize("flags", [*LEVELS, "-O2 -flto", "-O2 -static"])
def test_visits_in_fortran(flags):
    build("gfortran", "visits.f90", *flags.split())
    profile = measure()
    assert visits(profile) == {"solver": 1, "solver/report": 1, "solver/grid::advance": 2,
                               "solver/grid::advance/add": 8,
                               "solver/grid::advance/add/external_leaf": 8}
    assert profile.regions["external_leaf"].findtext("mangled_name") == "external_leaf_"


@pytest.mark.parametrize("compiler, flags", [
    *((compiler, level) for compiler in ("g++", "clang++") for level in LEVELS),
    ("g++", "-O2 -static"), ("g++", "-O2 -static-libstdc++ -D_FORTIFY_SOURCE=2"), ("g++", "-O2 -flto"),
])
def test_exceptions_longjmp_and_thunks(compiler, flags):
    build(compiler, "unwinding.cpp", *flags.split())
    profile = measure(**TRACING)
    assert visits(profile) == Trace("experiment").visits()
    implicit_members = ("Both::Both", "Both::~Both", "First::", "Second::")
    assert {path: count for path, count in visits(profile).items() if not any(m in path for m in implicit_members)} == {
        "main": 1, "main/catcher()": 1, "main/catcher()/guarded()": 3, "main/catcher()/guarded()/thrower()": 3,
        "main/catcher()/guarded()/Guard::~Guard()": 3,
        "main/catcher()/many_arguments(int, int, int, int, int, int, int, int)": 3,
        "main/jumper()": 1, "main/jumper()/before_leap()": 1, "main/jumper()/before_leap()/leap()": 1,
        "main/jumper()/after()": 1, "main/Both::tiny()": 1, "main/Both::large(int)": 1,
        "main/int physics::twice<int>(int const&)": 1,
    }
    # The sleep after the jump is the time of the function that was jumped to.
    time = profile.values("time")
    assert time["main/catcher()"] - time["main/catcher()/guarded()"] >= 0.0599
    assert time["main/jumper()"] - time["main/jumper()/before_leap()"] >= 0.0599


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("feature, flags", [("sse2", []), ("avx", ["-mavx", "-DVECTOR_BYTES=32"]),
                                            ("avx512f", ["-mavx512f", "-DVECTOR_BYTES=64"])])
def test_arguments_and_results_survive(compiler, feature, flags):
    if feature not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {feature}")
    flags = ["-O2", "-ffp-contract=off", *flags]
    run([compiler, *flags, PROGRAMS / "registers.c", "-o", "plain"])
    build(compiler, "registers.c", *flags)
    for settings in ({}, {**TRACING, "SCOREP_TOTAL_MEMORY": "512K"}, {**TRACING, "SCOREP_TIMER": "clock_gettime"},
                     name_filter("EXCLUDE * INCLUDE main")):
        assert run("./app", **settings).stdout == run("./plain").stdout


def test_depth_is_not_limited():
    build("gcc", "recursion.c", "-O2")
    profile = measure("./app 20000 0")
    assert sum(row[0] for row in profile.stored_rows("visits").values()) == len(profile.nodes) == 20002


def test_depth_limit_on_request():
    build("gcc", "recursion.c", "-O2")
    profile = measure("./app 50 1", SCOREP_PROFILING_MAX_CALLPATH_DEPTH=3, **TRACING)
    assert visits(profile) == {"main": 1, "main/leaf": 1, "main/descend": 1, "main/descend/descend": 1,
                               "main/descend/descend/COLLAPSE": 1}
    assert len(Trace("experiment").visits()) == 52


def test_shortest_and_longest_visit():
    build("gcc", write("naps.c", """#include <unistd.h>
        void nap(int ms) { usleep(1000 * ms); }
        int main(void) { nap(10); nap(50); }"""))
    for timer in "tsc", "clock_gettime":
        profile = measure(SCOREP_TIMER=timer)
        shortest, longest, total = (profile.values(metric)["main/nap"] for metric in ("min_time", "max_time", "time"))
        assert 0.00999 < shortest < longest and longest > 0.0499
        assert shortest + longest == pytest.approx(total)


def test_constructors_destructors_and_exit():
    build("gcc", write("ends.c", """#include <stdlib.h>
        __attribute__((constructor(101))) void first(void) {}
        __attribute__((destructor)) void last(void) {}
        void quit(void) { exit(7); }
        int main(void) { quit(); }"""))
    assert visits(measure(status=7)) == {"first": 1, "main": 1, "main/quit": 1, "main/quit/last": 1}


def test_signal_handler_on_a_stack_above_its_callers():
    build("gcc", write("handler.c", """#include <signal.h>
        void inner(void) {}
        void handler(int number) { inner(); }
        void raiser(void) { raise(SIGUSR1); inner(); }
        int main(void) {
            char stack[1 << 16];
            sigaltstack(&(stack_t){stack, 0, sizeof stack}, 0);
            sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, 0);
            raiser();
        }"""), "-O2")
    assert visits(measure()) == {"main": 1, "main/raiser": 1, "main/raiser/handler": 1, "main/raiser/inner": 1,
                                 "main/raiser/handler/inner": 1}


def test_program_with_its_own_allocator():
    build("gcc", write("allocator.c", """#include <string.h>
        #include <unistd.h>
        static char heap[1 << 26];
        static size_t used;
        static int is_locked;
        void *carve(size_t size) { used += (size + 31) & ~15; return heap + used - ((size + 15) & ~15); }
        void rarely(void) {}
        void *malloc(size_t size) {
            if (is_locked++) _exit(9);
            if (size == 4321) rarely();
            void *memory = carve(size);
            is_locked = 0;
            return memory;
        }
        void free(void *memory) {}
        void *calloc(size_t count, size_t size) { return malloc(count * size); }
        void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
        int main(void) { return !malloc(4321); }"""), "-O0", "-fno-builtin")
    assert visits(measure())["main/malloc/rarely"] == 1


def test_library_loaded_where_another_was():
    for name in "first", "other":
        build("gcc", write(f"{name}.c", f"void {name}_work(void) {{}} void entry(void) {{ {name}_work(); }}"),
              "-shared", "-fPIC", output=f"{name}.so")
    build("gcc", write("host.c", """#include <dlfcn.h>
        int main(int count, char **names) {
            while (*++names) {
                void *library = dlopen(*names, RTLD_NOW);
                ((void (*)(void))dlsym(library, "entry"))();
                dlclose(library);
            }
        }"""))
    assert visits(measure("./app ./first.so ./other.so ./first.so")) == {
        "main": 1, "main/entry": 3, "main/entry/first_work": 2, "main/entry/other_work": 1}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_body_of_a_coroutine_has_its_name(compiler):
    build(compiler, write("coroutine.cpp", """#include <coroutine>
        struct Job {
            struct promise_type {
                Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
                std::suspend_always initial_suspend() { return {}; }
                std::suspend_always final_suspend() noexcept { return {}; }
                void return_void() {}
                void unhandled_exception() {}
            };
            std::coroutine_handle<> handle;
        };
        void leaf() { __asm__(""); }
        namespace ns { Job steps(int count) { while (count--) { leaf(); co_await std::suspend_always(); } } }
        int main() { Job job = ns::steps(3); while (!job.handle.done()) job.handle.resume(); job.handle.destroy(); }
        """), "-std=c++20", "-O2")
    counts = visits(measure())
    assert counts["main/ns::steps(int)/leaf()"] == 3
    assert not [path for path in counts if "_Z" in path]
