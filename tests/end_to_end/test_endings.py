"""However a process ends or behaves, it does so as it would unmeasured, and its measurement is kept."""

import re
import shutil
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import TRACING, build, measure, run_on_small_disk, visits, write
from trace_reader import Trace

SETTINGS = {"SCOREP_EXPERIMENT_DIRECTORY": "experiment", **TRACING}
SMALL_STACK = ["prlimit", "--stack=500000", "--core=0"]
FLAGS = ["-w", "-D_GNU_SOURCE"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("endings")
    run(["gcc", "-O1", *FLAGS, PROGRAMS / "endings.c", "-o", folder / "plain"])
    build("gcc", PROGRAMS / "endings.c", "-O1", *FLAGS, output=folder / "measured")
    build("gcc", PROGRAMS / "endings.c", "-O1", *FLAGS, "-static", output=folder / "static")
    return folder


def run_like_plain(programs, scenario, kind="measured", **settings):
    plain = run([*SMALL_STACK, programs / "plain", scenario], status=None)
    measured = run([*SMALL_STACK, programs / kind, scenario], status=plain.returncode, timeout=20,
                   **SETTINGS, **settings)
    assert measured.stdout == plain.stdout
    return measured


def results():
    counts = visits(Cubex("experiment/profile.cubex"))
    assert counts["main/step"] == 1000
    assert not Path("experiment/pieces").exists() and not Path("experiment/reserve").exists()
    return {path: count for path, count in counts.items() if not path.endswith("FLUSH")}


@pytest.mark.parametrize("scenario, ending, position", [
    ("segv", "SIGSEGV", "main > fault"), ("abort", "SIGABRT", "main"), ("abort_handled", "SIGABRT", "main"),
    ("int", "SIGINT", "main"), ("xcpu", "SIGXCPU", "main"), ("reraise", "SIGTERM", "main"),
    ("one_shot", "SIGSEGV", "main > fault"), ("_exit", "_exit", "main"), ("quick_exit", "quick_exit", "main"),
    ("exec", "exec", "main"),
])
def test_early_ends(programs, scenario, ending, position):
    run_like_plain(programs, scenario)
    account = run("partitur recover experiment").stdout
    assert f"rank 0: {ending}\n" in account and f"rank 0: {position}\n" in account
    assert account == Path("experiment/partial.txt").read_text()
    assert results() == Trace("experiment").visits()
    mark = Cubex("experiment/profile.cubex").anchor.find("attr[@key='Partitur::Partial']")
    assert "1 of 1 ranks" in mark.get("value")


@pytest.mark.parametrize("scenario", ["segv", "reraise", "_exit"])
def test_early_ends_of_static_programs(programs, scenario):
    run_like_plain(programs, scenario, "static")
    run("partitur recover experiment")
    results()


@pytest.mark.parametrize("scenario", ["overflow", "thread_overflow"])
def test_stack_overflow(programs, scenario):
    run_like_plain(programs, scenario)
    assert "... > overflow > overflow" in run("partitur recover experiment").stdout
    assert re.search(r" 1,000 .* step\n", run("scorep-score -r experiment/profile.cubex").stdout)
    assert not run("otf2-print --silent -Werror experiment/traces.otf2").stderr


def test_sigkill_leaves_the_last_checkpoint(programs):
    run_like_plain(programs, "kill", PARTITUR_CHECKPOINT="0.05")
    assert "did not finish" in run("scorep-score experiment/profile.cubex").stderr
    assert results() == Trace("experiment").visits()
    assert "partial.txt" in run("square experiment").stderr


@pytest.mark.parametrize("scenario", ["survives", "asks", "failed_exec", "children", "closes_all", "pthread_exit"])
def test_runs_that_go_on(programs, scenario):
    assert run_like_plain(programs, scenario, PARTITUR_CHECKPOINT="0.1").stderr == ""
    assert results()["main"] == 1
    assert not Path("experiment/partial.txt").exists() and [path.name for path in Path().iterdir()] == ["experiment"]
    Trace("experiment")


def test_signals_that_arrive_in_hooks(programs):
    result = run([programs / "measured", "interrupted"], SCOREP_EXPERIMENT_DIRECTORY="experiment")
    assert sum(count for path, count in results().items() if path.endswith("/note")) == int(result.stderr)


def test_coroutines(programs):
    run_like_plain(programs, "coroutines")
    assert results() == {"main": 1, "main/step": 1000, "main/schedule": 1, "main/schedule/busy_leaf": 1,
                         "main/schedule/coroutine": 2, "main/schedule/coroutine/yield": 6,
                         "main/schedule/coroutine/busy_leaf": 6}
    Trace("experiment")


def test_runtime_that_is_loaded_late():
    build("gcc", write("plugin.c", "void plugged(void) {}"), "-shared", "-fPIC", output="plugin.so")
    run(["gcc", "-o", "host", write("host.c", """#include <dlfcn.h>
        int main(void) {
            for (int i = 0; i < 2; i++) {
                void *library = dlopen("./plugin.so", RTLD_NOW);
                ((void (*)(void))dlsym(library, "plugged"))();
                dlclose(library);
            }
        }""")])
    run("./host", **SETTINGS)
    assert visits(Cubex("experiment/profile.cubex")) == Trace("experiment").visits() == {"plugged": 2}


def test_pauses_for_checkpoints_are_overhead():
    build("gcc", "recursion.c", "-O2")
    run("./app 20000 20000000", SCOREP_EXPERIMENT_DIRECTORY="experiment", PARTITUR_CHECKPOINT="0.02")
    rows = re.findall(r" ([\d,]+) +[\d.]+ +[\d.]+ +[\d.]+  (leaf|TRACE BUFFER FLUSH)\n",
                      run("scorep-score -r experiment/profile.cubex").stdout)
    assert ("20,000,000", "leaf") in rows and len(rows) == 2


def test_early_checkpoints_leave_no_mark():
    build("gcc", write("busy.c", """#include <unistd.h>
        void leaf(void) {}
        int main(void) { while (access("experiment/pieces/0.piece", F_OK)) for (int i = 0; i < 999; i++) leaf(); }"""))
    assert set(visits(measure())) == {"main", "main/leaf"}


def check_cut_trace(result):
    assert re.search(r"cannot write the trace .* It stops at \d+\.\d+ s", result.stderr)
    assert visits(Cubex("experiment/profile.cubex"))["main/leaf"] == 400000
    assert 10000 < Trace("experiment").visits()["main/leaf"] < 400000


def test_limit_on_file_size():
    build("gcc", "recursion.c", "-O2")
    check_cut_trace(run("prlimit --fsize=1500000 ./app 1 400000", SCOREP_TOTAL_MEMORY="600K", **SETTINGS))


@pytest.mark.parametrize("memory", ["600K", "16M"])
def test_full_disk(memory):
    build("gcc", "recursion.c", "-O2")
    check_cut_trace(run_on_small_disk("2500k", "app 1 400000", SCOREP_TOTAL_MEMORY=memory, **SETTINGS))


def test_damaged_pieces_and_event_files(programs):
    run_like_plain(programs, "segv")
    shutil.copytree("experiment", "whole")
    piece = Path("experiment/pieces/0.piece")
    piece.write_bytes(piece.read_bytes()[:-100])
    assert "0.piece: the piece is cut short" in run("partitur recover experiment", status=1).stderr
    assert piece.exists()
    assert "no piece" in run("partitur recover .", status=1).stderr
    assert "No such file" in run("partitur recover absent", status=1).stderr


def run_snippet(body, status, *flags):
    """`body` defines main, which calls step() once."""
    headers = "".join(f"#include <{name}.h>\n" for name in ("fcntl", "pthread", "signal", "stdlib", "unistd"))
    source = write("snippet.c", headers + "void step(void) {}\nvoid leaf(void) {}\n" + body)
    build("gcc", source, "-w", "-pthread", *flags)
    run("prlimit --as=600000000 --nofile=64 --core=0 ./app", status=status, timeout=15, **SETTINGS)
    run("scorep-score experiment/profile.cubex")
    assert visits(Cubex("experiment/profile.cubex"))["main/step"] == 1


@pytest.mark.parametrize("code, status", [
    ("while (malloc(40000)); exit(2);", 2),
    ("while (malloc(40000)); abort();", -6),
    ("while (open(\"/dev/null\", O_RDONLY) >= 0);", 0),
    ("raise(SIGVTALRM);", -26),
    ("raise(SIGRTMIN + 3);", -37),
    ("daemon(1, 1);", 0),
    ("void *sigset(); if (sigset(SIGTERM, leaf) == SIG_DFL && sigset(SIGTERM, (void *)2) == leaf &&"
     "sigset(SIGTERM, SIG_DFL) == (void *)2) raise(SIGTERM);", -15),
    ("int ends[2]; pipe(ends); siginterrupt(SIGALRM, 1); signal(SIGALRM, leaf); ualarm(20000, 20000);"
     "read(ends[0], ends, 1); ualarm(0, 0);", 0),
])
def test_exhaustion_and_rare_ends(code, status):
    run_snippet(f"int main(void) {{ step(); {code} }}", status)


@pytest.mark.parametrize("microseconds", [3000, 5000, 7000, 11000])
def test_exit_from_a_handler_that_interrupts_malloc(microseconds):
    run_snippet(f"""void quit(int number) {{ exit(7); }}
        int main(void) {{ step(); signal(SIGALRM, quit); ualarm({microseconds}, 0);
                          for (;;) free(malloc(5000)); }}""", 7, "-fno-builtin")


@pytest.mark.parametrize("flag", ["-O2", "-O0"])
def test_threads_cancelled_within_hooks(flag):
    run_snippet("""void *spin(void *unused) { pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0); for (;;) leaf(); }
        int main(void) {
            step();
            for (pthread_t i = 0, thread; i < 10; i++)
                pthread_create(&thread, 0, spin, 0), usleep(2000), pthread_cancel(thread), pthread_join(thread, 0);
        }""", 0, flag)


def test_variables_named_like_library_functions():
    source = write("names.c", "double signal[9], sigset, time, pause, dirname, fmax, fmin; int main(void) {}")
    build("gcc", source, "-w")
    run("./app")
    assert len(list(Path().glob("scorep-2*/profile.cubex"))) == 1


def test_directory_that_is_a_link(programs):
    Path("scratch/results").mkdir(parents=True)
    Path("experiment").symlink_to("scratch/results")
    for count in 1, 2:
        measure([programs / "measured", "asks"])
        assert Path("experiment").is_symlink() and len(list(Path().glob("scratch/results*/profile.cubex"))) == count
    for target, cause in ("scratch", "neither an empty directory nor an experiment"), ("absent", "No such file"):
        Path("experiment").unlink()
        Path("experiment").symlink_to(target)
        assert cause in run([programs / "measured", "asks"], status=1, **SETTINGS).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["experiment", "scratch"]


def test_working_directory_is_never_moved(programs):
    assert "holds the working directory" in run([programs / "measured", "asks"], status=1,
                                                SCOREP_EXPERIMENT_DIRECTORY=Path.cwd()).stderr
