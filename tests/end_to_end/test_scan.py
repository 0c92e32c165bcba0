"""scan's handling of command lines and jobs, mostly with stand-ins for the launchers and the runtime."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import run

RUNTIME = "void partitur_start(void) {}\n"

# Makes the experiment as the runtime would, then runs its arguments.
PROGRAM = r"""
#include <stdlib.h>
#include <unistd.h>
void partitur_start(void);
int main(int argc, char **argv)
{
    partitur_start();
#pragma omp parallel
    getpid();
    if (system("mkdir \"$SCOREP_EXPERIMENT_DIRECTORY\" && cd \"$SCOREP_EXPERIMENT_DIRECTORY\" && mkdir traces && "
               "env >scorep.cfg && touch profile.cubex traces.otf2 traces/0.evt"))
        return 99;
    return argc > 1 ? execvp(argv[1], argv + 1) : 0;
}
"""


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand_ins")
    (folder / "runtime.c").write_text(RUNTIME)
    (folder / "program.c").write_text(PROGRAM)
    linking = f"-L. -Wl,-rpath,{folder}"
    subprocess.run(f"""
        gcc -shared -fPIC runtime.c -o libpartitur.so
        gcc program.c -o app.x {linking} -lpartitur
        gcc program.c -o hybrid -fopenmp {linking} -lpartitur
        gcc program.c runtime.c -o linked_in
        gcc -shared -fPIC program.c -o libprogram.so {linking} -lpartitur
        gcc -o indirect {linking} -lprogram
        for name in srun mpiexec.hydra orterun; do cp /bin/true $name; done
        ln -s orterun mpirun; ln -s mpiexec.hydra mpiexec""", shell=True, cwd=folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def with_stand_ins(stand_ins, in_empty_folder, monkeypatch):
    for name in ["app.x", "hybrid", "linked_in", "indirect"]:
        shutil.copy(stand_ins / name, name)
    monkeypatch.setenv("PATH", f"{stand_ins}:{os.environ['PATH']}")
    for name in [name for name in os.environ if name.startswith(("SLURM_", "PARTITUR_"))]:
        monkeypatch.delenv(name)


def preview(line, **environment):
    errors = run(f"scan -n {line}", **environment).stderr
    return re.search("experiment archive (.*)", errors)[1], shlex.split(re.search("Would run: (.*)", errors)[1])


def script(name, text):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    os.chmod(name, 0o755)
    return f"./{name}"


@pytest.mark.parametrize("line, name", [
    ("./app.x", "app_O_sum"),
    ("./linked_in mpirun -np 3", "linked_in_O_sum"),
    ("./indirect", "indirect_O_sum"),
    ("-q -t mpirun -np 4 ./app.x -n 9", "app_4_trace"),
    ("mpirun --mca a b -x hybrid --map-by node --oversubscribe -n 2 app.x", "app_2_sum"),
    ("mpirun --new-option value -np 2 -npernode 1 -- ./app.x", "app_1p2_sum"),
    ("mpirun -np 2 env A=b taskset -c 0 nice -n 5 ./app.x", "app_2_sum"),
    ("env A=b mpirun '-np 6' ./app.x", "app_6_sum"),
    ("mpirun -np 1 ./app.x a : -np 3 ./indirect", "app+indirect_4_sum"),
    ("mpiexec -genv A hybrid -ppn 2 -n 8 ./app.x", "app_2p8_sum"),
    ("srun -n4 -c 2 -J hybrid ./app.x", "app_4_sum"),
    ("srun --ntasks=4 --cpu-bind=cores ./hybrid", "hybrid_4xO_sum"),
    ("srun -N 2 --ntasks-per-node 3 ./app.x", "app_3p6_sum"),
    ("mpirun -np 2 -x OMP_NUM_THREADS=3 ./hybrid", "hybrid_2x3_sum"),
    ("srun ./app.x", "app_O_sum"),
])
def test_experiment_names(line, name):
    assert preview(line)[0] == f"scorep_{name}"
    assert not list(Path().glob("scorep_*"))


def test_names_from_the_environment():
    assert preview("srun ./hybrid", SLURM_NTASKS=8, OMP_NUM_THREADS="6,2")[0] == "scorep_hybrid_8x6_sum"
    assert preview("./app.x", OMP_NUM_THREADS=6, SCOREP_ENABLE_TRACING="yes")[0] == "scorep_app_O_trace"
    overrides = dict(SCAN_MPI_LAUNCHER="go", SCAN_TARGET="app.x", SCAN_MPI_RANKS=5)
    assert preview("go -n 2 ./job.sh", **overrides)[0] == "scorep_app_5_sum"
    assert preview("./app.x", SCOREP_EXPERIMENT_DIRECTORY="mine/")[0] == "mine"


def test_variables_reach_remote_ranks():
    def command(line, **environment):
        return " ".join(preview(line, SCOREP_TOTAL_MEMORY="1M", **environment)[1])

    for part in command("mpirun -np 1 ./app.x : -np 1 ./app.x").split(" : "):
        assert "-x SCOREP_TOTAL_MEMORY " in part and "-x SCOREP_EXPERIMENT_DIRECTORY " in part
    assert re.search("list A;[^ ]*SCOREP_TOTAL_MEMORY", command("mpirun --mca mca_base_env_list A ./app.x"))
    assert command("mpiexec -n 1 ./app.x") == "mpiexec -n 1 ./app.x"
    assert "-genv SCOREP_TOTAL_MEMORY 1M " in command("mpiexec -genvnone ./app.x")
    assert command("srun --export=ALL,A=b ./app.x") == "srun --export=ALL,A=b ./app.x"
    assert re.match("srun --export=SCOREP_[^ ]*SCOREP_ENABLE_TRACING", command("srun --export=NONE ./app.x"))
    assert "--env SCOREP_TOTAL_MEMORY=1M " in command("srun ./app.x", SCAN_SETENV="--env=")


@pytest.mark.parametrize("line, environment, message", [
    ("mpirun -np 2 true", {}, "'true' is not instrumented"),
    ("mpirun -np 2 ./app.x : -np 1 true", {}, "'true' is not instrumented"),
    ("mpirun -np 2 ./absent input", {}, "'./absent' does not exist"),
    ("mpirun -np 2", {}, "no program"),
    ("-f program.filter ./app.x", {}, "program.filter:1: unexpected 'EXCLUDE'"),
    ("./app.x", {"SCOREP_TOTAL_MEMORY": "much"}, "SCOREP_TOTAL_MEMORY"),
    ("-e absent/run ./app.x", {}, "cannot create absent/run"),
    ("-t ./app.x", {"SCAN_TRACE_FILESYS": "/usr:/absent"}, "SCAN_TRACE_FILESYS"),
    ("-R 2 ./app.x", {}, "multi-run"),
    ("-a ./app.x", {}, "no trace to analyse in scorep_app_O_trace"),
])
def test_mistakes_stop_the_run_before_it_starts(line, environment, message):
    Path("program.filter").write_text("EXCLUDE f\n")
    assert message in run(f"scan {line}", status=1, **environment).stderr
    assert not list(Path().glob("scorep_*"))


def test_arguments_streams_and_status_pass_through():
    job = script("job", 'cat; printf "[%s]" "$@"; echo trouble >&2; exit 7')
    result = subprocess.run(["scan", "-t", "./app.x", job, "a b", "$(x);'", ""], input="input\n", text=True,
                            capture_output=True)
    assert (result.returncode, result.stdout) == (7, "input\n[a b][$(x);'][]")
    assert "trouble" in result.stderr and "kept in scorep_app_O_trace" in result.stderr
    assert "trouble" in Path("scorep_app_O_trace/scorep.log").read_text()
    assert not Path("scorep_app_O_trace/scout.log").exists()


def test_signals_reach_the_job():
    job = script("job", "trap 'echo saving' USR1; echo ready; while :; do sleep 0.01; done")
    with subprocess.Popen(["scan", "./app.x", job], stdout=subprocess.PIPE, text=True) as scan:
        assert scan.stdout.readline() == "ready\n"
        scan.send_signal(signal.SIGUSR1)
        assert scan.stdout.readline() == "saving\n"
        scan.terminate()
    assert scan.returncode == 128 + signal.SIGTERM
    assert "saving" in Path("scorep_app_O_sum/scorep.log").read_text()


def test_only_experiments_are_overwritten_and_only_on_request():
    run("scan ./app.x")
    Path("scorep_app_O_sum/mark").touch()
    assert "already exists" in run("scan ./app.x", status=1).stderr
    run("scan -n ./app.x", SCAN_OVERWRITE=1)
    assert Path("scorep_app_O_sum/mark").exists()
    run("scan ./app.x", SCAN_OVERWRITE=1)
    assert not Path("scorep_app_O_sum/mark").exists()
    Path("scorep.log").touch()
    assert "not an experiment" in run("scan -e . ./app.x", status=1, SCAN_OVERWRITE=1).stderr


def test_analysis_follows_the_variables():
    analyzer = script("analyzer", 'echo "$@"; touch "$(dirname "$3")/scout.cubex"')
    run("scan -q -t -e run ./app.x", SCAN_TRACE_ANALYZER="none")
    assert "SCOREP_ENABLE_PROFILING=false" in Path("run/scorep.cfg").read_text()
    assert "trace is kept" in run("scan -a -e run", status=1, SCAN_TRACE_ANALYZER="false", SCAN_CLEAN=1).stderr
    run("scan -a -e run", SCAN_TRACE_ANALYZER=analyzer, SCAN_ANALYZE_OPTS="-v  --single-pass", SCAN_CLEAN=1)
    assert Path("run/scout.log").read_text().endswith("\n-v --single-pass run/traces.otf2\n")
    assert not Path("run/traces").exists()


def test_a_run_without_results_fails():
    assert "left no profile" in run("scan mpirun -np 2 ./app.x", status=1).stderr


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_real_launchers(mpi):
    if not shutil.which(f"mpicc.{mpi}"):
        pytest.skip(f"{mpi} is not installed")
    Path("ranks.c").write_text("#include <mpi.h>\nvoid hidden(void) {}\n"
                               "int main(void) { MPI_Init(0, 0); hidden(); return MPI_Finalize(); }\n")
    Path("my.filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE hidden")
    Path("elsewhere").mkdir()
    run(f"scorep mpicc.{mpi} ranks.c -o ranks")
    other_launcher = "mpiexec" if mpi == "openmpi" else "mpirun"
    assert "another MPI" in run(f"scan -n {other_launcher} ./ranks").stderr
    assert "another MPI" not in run(f"scan -n mpirun.{mpi} ./ranks").stderr
    part = f"-wdir {Path('elsewhere').resolve()} env A=b {Path('ranks').resolve()}"
    run(f"scan -t -f my.filter mpirun.{mpi} -n 1 {part} : -n 2 {part}", SCAN_TRACE_ANALYZER="none")
    result = Path("scorep_ranks+ranks_3_trace")
    assert {"traces.otf2", "scorep.log", "scorep.filter"} <= {path.name for path in result.iterdir()}
    visits = Cubex(result / "profile.cubex").values("visits")
    assert visits["main/MPI_Init"] == 3 and "main/hidden" not in visits
