"""partitur run: the command, and which processes it measures."""

import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import run
from measuring import build, measure, write
from mpi_runs import on_each_mpi
from plain_runs import attributes, build_plainly, calls_of, run_as_it_is

RANK = """
    #include <mpi.h>
    #include <stdlib.h>
    int main(int argc, char **argv) {
        MPI_Init(&argc, &argv);
        MPI_Barrier(MPI_COMM_WORLD);
        int status = argc > 1 ? system(argv[1]) : 0;
        MPI_Finalize();
        return status != 0;
    }"""

FILTER = """
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    static void leave(int number) { _exit(number + 30); }
    int main(int argc, char **argv) {
        signal(SIGTERM, leave);
        fputs("complaint\\n", stderr);
        for (int letter; (letter = getchar()) != EOF; fflush(stdout))
            putchar(letter ^ 32);
        return argc > 1 ? atoi(argv[1]) : 0;
    }"""


def script(name, text):
    write(name, text)
    os.chmod(name, 0o755)


def folders():
    return sorted(path.name for path in Path().iterdir() if path.is_dir())


def test_input_output_and_status_are_the_programs():
    build_plainly("gcc", write("app.c", FILTER))
    result = subprocess.run(["partitur", "run", "./app", "7"], input="word", capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (7, "WORD")
    assert result.stderr.startswith("complaint\n") and "report.html" in result.stderr
    assert Path("scorep_app_O_trace/report.html").exists()
    assert Cubex("scorep_app_O_trace/profile.cubex").values("io_bytes_written") == {"main/fwrite": 10}


def test_a_signal_reaches_the_program_and_the_report_is_still_made():
    build_plainly("gcc", write("app.c", FILTER))
    with subprocess.Popen(["partitur", "run", "-e", "experiment", "./app"], stdin=subprocess.PIPE,
                          stderr=subprocess.PIPE) as job:
        assert job.stderr.readline() == b"complaint\n"
        job.send_signal(signal.SIGTERM)
        job.stderr.read()
        assert job.wait(60) == signal.SIGTERM + 30
    assert Path("experiment/report.html").exists()


def test_an_earlier_experiment_is_never_replaced():
    build_plainly("gcc", write("app.c", FILTER))
    run("partitur run -s ./app")
    run("partitur run -s ./app")
    assert folders() == ["scorep_app_O_sum", "scorep_app_O_sum.2"]
    assert not Path("scorep_app_O_sum/traces.otf2").exists()
    assert "already exists" in run("partitur run -e scorep_app_O_sum ./app", 1).stderr


@pytest.mark.parametrize("words, message", [
    ("./static", "./static is linked statically"),
    ("./missing", "'./missing' does not exist"),
    ("--budget much ./app", "PARTITUR_BUDGET='much' cannot be used"),
    ("-t ./app", "unknown option -t"),
    ("-e nowhere/experiment ./app", "cannot create nowhere/experiment"),
    ("/lib64/ld-linux-x86-64.so.2 ./app", "is the dynamic loader"),
])
def test_what_cannot_be_measured_is_explained(words, message):
    build_plainly("gcc", write("app.c", "int main(void) { return 0; }"))
    build_plainly("gcc", "app.c", "-static", output="static")
    assert message in run(f"partitur run {words}", 1).stderr
    assert folders() == []


@pytest.mark.parametrize("status", [0, 3])
def test_the_status_is_the_programs_even_if_nothing_was_measured(status):
    build_plainly("gcc", write("app.c", f"int main(void) {{ return {status}; }}"), "-static", output="static")
    assert "was measured" in run("partitur run sh -c 'exec ./static'", status).stderr


@on_each_mpi
def test_only_the_application_is_measured_behind_a_script(mpi):
    build_plainly(f"mpicc.{mpi}", write("app.c", RANK))
    build_plainly("gcc", write("helper.c", "int main(void) { return 0; }"), output="helper")
    script("start.sh", '#!/bin/bash\n./helper\n! grep -q libpartitur /proc/$PPID/maps || exit 9\n'
           '! grep -q libpartitur.so /proc/$$/maps || exit 8\n./app "$@" || exit\n./helper\n')
    child = "! grep -q libpartitur /proc/$$/maps && test -z $LD_PRELOAD"
    _, profile = run_as_it_is(f"mpirun.{mpi} -np 2 ./start.sh '{child}'")
    assert calls_of(profile, "MPI_Barrier") == {"main": 2}
    assert folders() == ["experiment"]
    assert attributes(profile)["Partitur::Run::MPI"].startswith("Open MPI v" if mpi == "openmpi" else "MPICH Version: ")


@on_each_mpi
def test_the_launcher_may_be_in_a_script(mpi):
    build_plainly(f"mpicc.{mpi}", write("app.c", RANK))
    script("job.sh", f"#!/bin/sh\n/usr/bin/python3 -c pass\nmpirun.{mpi} -np 2 ./app\ndate\n")
    assert calls_of(run_as_it_is("-s ./job.sh")[1], "MPI_Barrier") == {"main": 2}
    assert folders() == ["experiment"]


@pytest.mark.parametrize("launcher, variables", [
    ("mpirun.openmpi -np 2", {"LD_PRELOAD": "libz.so.1"}),
    ("mpirun.openmpi -np 2 -x LD_PRELOAD=libz.so.1", {}),
    ("mpirun.openmpi -np 2 env LD_PRELOAD=libz.so.1", {}),
    ("mpirun.mpich -np 2 -genv LD_PRELOAD libz.so.1", {}),
])
def test_the_users_own_preloads_stay(launcher, variables):
    build_plainly(f"mpicc.{launcher.split()[0].partition('.')[2]}", write("app.c", RANK))
    result, profile = run_as_it_is(f"-s {launcher} ./app 'echo $LD_PRELOAD'", **variables)
    assert result.stdout == "libz.so.1\n" * 2
    assert calls_of(profile, "MPI_Barrier") == {"main": 2}


@on_each_mpi
@pytest.mark.parametrize("form", ["{}", "sh -c '{}'"])
def test_ranks_on_other_hosts_get_the_measurement_without_inheriting_anything(mpi, form):
    build_plainly(f"mpicc.{mpi}", write("app.c", RANK))
    kept = " ".join(f"{name}={value}" for name, value in os.environ.items() if name.startswith("OMPI_"))
    script("remote", '#!/bin/sh\nwhile [ "$1" != 127.0.0.2 ]; do shift; done; shift; touch was_remote\n'
           f'exec env -i PATH=/usr/bin:/bin {kept} sh -c "$*"\n')
    remote = Path.cwd() / "remote"
    options = (f"--mca plm_rsh_agent {remote} --mca oob_tcp_if_include lo --host 127.0.0.2:2" if mpi == "openmpi"
               else f"-launcher ssh -launcher-exec {remote} -hosts 127.0.0.2 -iface lo")
    _, profile = run_as_it_is("-s " + form.format(f"mpirun.{mpi} {options} -np 2 ./app"))
    assert calls_of(profile, "MPI_Barrier") == {"main": 2}
    assert Path("was_remote").exists()


@on_each_mpi
def test_mpi_may_be_loaded_late(mpi):
    build_plainly(f"mpicc.{mpi}", write("plugin.c", RANK), "-Dmain=enter", "-shared", "-fPIC", output="plugin.so")
    build_plainly("gcc", write("app.c", """
        #include <dlfcn.h>
        int main(int argc, char **argv) {
            int (*enter)(int, char **) = dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_LOCAL), "enter");
            return enter(argc, argv);
        }"""))
    assert calls_of(run_as_it_is(f"mpirun.{mpi} -np 2 ./app")[1], "MPI_Barrier") == {"main/enter": 2}


@pytest.mark.skipif(run("/usr/bin/python3 -c 'import mpi4py'", None).returncode, reason="mpi4py is absent")
@pytest.mark.parametrize("start", ["/usr/bin/python3 app.py", "./app.py"])
def test_mpi4py(start):
    script("app.py", "#!/usr/bin/python3\nimport array, time\nfrom mpi4py import MPI\nworld = MPI.COMM_WORLD\n"
           "numbers = array.array('i', [world.rank + 1])\ntime.sleep(0.3 * world.rank)\n"
           "world.Allreduce(MPI.IN_PLACE, numbers)\nworld.rank or print(numbers[0])\n")
    result, profile = run_as_it_is(f"mpirun.openmpi -np 2 {start}")
    assert result.stdout == "3\n"
    assert profile.values("visits")["MPI_Allreduce"] == 2
    assert Cubex("experiment/scout.cubex").values("mpi_wait_nxn", rank=0)["MPI_Allreduce"] > 0.1


def test_a_python_script_without_mpi():
    script("app.py", "#!/usr/bin/python3\nimport os\nos.fsync(os.open('app.py', os.O_RDONLY))\n")
    assert run_as_it_is("-s ./app.py")[1].values("visits")["fsync"] == 1


def test_a_wrapper_in_python_is_not_the_application():
    build_plainly("mpicc.openmpi", write("app.c", RANK))
    write("start.py", "import subprocess\nsubprocess.run('./app', check=True)\n")
    assert calls_of(run_as_it_is("-s mpirun.openmpi -np 2 /usr/bin/python3 start.py")[1], "MPI_Barrier") == {"main": 2}
    assert folders() == ["experiment"]


def test_scan_target_names_the_program_in_a_script():
    for name in "before", "app":
        build_plainly("gcc", write("app.c", "int main(void) { return 0; }"), output=name)
    _, profile = run_as_it_is("-s sh -c './before; ./app; ./before'", SCAN_TARGET="./app")
    assert profile.names[profile.roots[0]] == "app"


def test_a_program_with_address_sanitizer():
    build_plainly("gcc", write("app.c", FILTER), "-fsanitize=address")
    assert calls_of(run_as_it_is("-s ./app", ASAN_OPTIONS="detect_leaks=0")[1], "fwrite") == {"main": 1}


@pytest.mark.parametrize("start", ["./app", "sh -c 'exec ./app'"])
def test_an_instrumented_program_is_measured_once_and_not_sampled(start):
    build("mpicc.mpich", write("app.c", RANK))
    _, profile = run_as_it_is(f"--budget 2.5 mpirun.mpich -np 2 {start}")
    assert profile.values("visits") == {
        "": 2, "main": 2, "main/MPI_Init": 2, "main/MPI_Barrier": 2, "main/MPI_Finalize": 2}
    assert "Partitur::Sampling" not in attributes(profile)
    assert "PARTITUR_BUDGET=2.5" in attributes(profile)["Partitur::Run::Settings"].split()


def run_facts(profile):
    return {key.removeprefix("Partitur::Run::"): value for key, value in attributes(profile).items()
            if "::Run::" in key}


def test_every_profile_says_how_the_run_was_made():
    build("gcc", write("app.c", "int main(void) {\n#pragma omp parallel num_threads(3)\n;\n}"), "-O0", "-fopenmp")
    facts = run_facts(measure(["./app", "a b"], SCOREP_TOTAL_MEMORY="20M", SCOREP_ENABLE_TRACING="no", TOKEN="secret"))
    assert facts.pop("Compiler").startswith("GNU C")
    assert facts == {"Command": "./app 'a b'", "Hosts": socket.gethostname(), "MPI": "none", "Threads": "3",
                     "Settings": "SCOREP_TOTAL_MEMORY=20M SCOREP_EXPERIMENT_DIRECTORY=experiment"}


def test_the_command_is_shown_without_the_values_of_other_variables():
    build_plainly("mpicc.mpich", write("app.c", RANK))
    _, profile = run_as_it_is("mpirun.mpich -genv KEY secret -np 2 env TOKEN=secret OMP_NUM_THREADS=1 ./app true=1",
                              PASSWORD="secret")
    facts = run_facts(profile)
    assert facts["Command"] == "mpirun.mpich -genv KEY ... -np 2 env TOKEN=... OMP_NUM_THREADS=1 ./app true=1"
    assert facts["Threads"] == "1 on each of 2 ranks"
    assert not any(b"secret" in path.read_bytes() for path in Path("experiment").rglob("*") if path.is_file())


@pytest.mark.parametrize("command", [
    "sh -c 'OMP_NUM_THREADS=1 TOKEN=secret ./app'",
    "mpirun.mpich -np 1 bash -c 'cd .; TOKEN=secret ./app'",
    "sh -c 'mpirun.mpich -genv TOKEN secret -np 1 ./app'",
    "env TOKEN=secret sh job",
])
def test_variables_are_left_out_of_commands_for_a_shell_too(command):
    build_plainly("mpicc.mpich", write("app.c", RANK))
    write("job", "./app")
    assert "..." in run_facts(run_as_it_is(command)[1])["Command"]
    assert not any(b"secret" in path.read_bytes() for path in Path("experiment").rglob("*") if path.is_file())


def test_a_script_needs_no_first_line():
    build_plainly("gcc", write("app.c", FILTER))
    script("job", './app "$@"')
    assert calls_of(run_as_it_is("./job 3", 3)[1], "fwrite") == {"main": 1}


def test_a_launchers_name_among_the_arguments_stays_an_argument():
    assert run_as_it_is("basename mpirun")[0].stdout == "mpirun\n"


@pytest.mark.parametrize("arguments", ["./job.sh", "-r . -h --include=*.sh", "-n ./job.sh", "-m 1 ./job.sh"])
def test_scripts_and_options_after_a_launchers_name_may_be_arguments_too(arguments):
    script("job.sh", "#!/bin/sh\nmpirun ./app\n")
    assert run_as_it_is(f"grep mpirun {arguments}")[0].stdout.removeprefix("2:") == "mpirun ./app\n"


@pytest.mark.parametrize("launcher", ["", "mpirun.mpich -np 2"])
def test_a_program_that_starts_itself_again_is_measured(launcher):
    build_plainly("mpicc.mpich", write("app.c", """
        #include <mpi.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            if (argc == 1)
                execl(argv[0], argv[0], "again", NULL);
            MPI_Init(&argc, &argv);
            MPI_Barrier(MPI_COMM_WORLD);
            MPI_Finalize();
            return getenv("LD_PRELOAD") != NULL;
        }"""))
    assert calls_of(run_as_it_is(f"{launcher} ./app")[1], "MPI_Barrier") == {"main": 2 if launcher else 1}
    assert folders() == ["experiment"]


def test_thread_sanitizer_finds_the_programs_races_and_no_others():
    build_plainly("gcc", write("app.c", """
        #include <pthread.h>
        #include <unistd.h>
        static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        static int count;
        static void *add(void *unused) {
            usleep(50000);
            pthread_mutex_lock(&lock);
            count++;
            pthread_mutex_unlock(&lock);
            return NULL;
        }
        int main(int argc, char **argv) {
            pthread_t threads[2];
            for (int i = 0; i < 2; i++)
                pthread_create(&threads[i], NULL, add, NULL);
            /* The sanitizer can miss two accesses that come at the same moment, so there are many. */
            for (int i = 0; i < 20; i++) {
                usleep(5000);
                if (argc > 1)
                    count++;
            }
            for (int i = 0; i < 2; i++)
                pthread_join(threads[i], NULL);
        }"""), "-fsanitize=thread")
    run("partitur run -s ./app")
    assert "data race" in run("partitur run -s ./app race", 66).stderr
