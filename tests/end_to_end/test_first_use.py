"""What a user meets who tries everyday programs, and makes everyday mistakes."""

import shutil
from pathlib import Path

import pytest

from cubex_reader import Cubex
from diagnosing import diagnose, simulate
from harness import run
from measuring import write
from plain_runs import run_as_it_is

TWO_BARRIERS = {"late.c": """#include <mpi.h>
#include <unistd.h>
int main(void) {
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    usleep(rank ? 0 : 400000);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}""", "late.f90": """program late
    use mpi
    integer :: rank, problem

    call MPI_Init(problem)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, problem)
    call MPI_Barrier(MPI_COMM_WORLD, problem)
    if (rank == 0) call execute_command_line("sleep 0.4")
    call MPI_Barrier(MPI_COMM_WORLD, problem)
    call MPI_Barrier(MPI_COMM_WORLD, problem)
    call MPI_Finalize(problem)
end program"""}

POLLING = """#include <mpi.h>
#include <unistd.h>
void produce(void) { usleep(500000); }
int main(void) {
    int rank, is_there = 0;
    MPI_Request request;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        produce();
        MPI_Send(0, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Irecv(0, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        while (MPI_Test(&request, &is_there, MPI_STATUS_IGNORE), !is_there)
            usleep(5000);
    }
    return MPI_Finalize();
}"""


@pytest.mark.parametrize("compiler, source", [("mpicc.mpich", "late.c"), ("mpif90.mpich", "late.f90")])
def test_of_several_equal_calls_the_one_that_waits_is_named(compiler, source):
    run(["scorep", compiler, "-O2", write(source, TWO_BARRIERS[source]), "-o", "app"])
    run("scan -t -e experiment mpirun.mpich -np 2 ./app")
    site = diagnose("experiment")["findings"][0]["sites"][0]
    assert (Path(site["file"]).name, site["line"]) == (source, 9)
    assert diagnose("experiment/profile.cubex")["findings"][0]["sites"][0]["line"] == 9
    paths = Cubex("experiment/profile.cubex").nodes
    assert not any(path.get("line") or path.findall("attr") for path in paths), "Cube's tools would split them"


@pytest.mark.parametrize("prefix, command", [("scorep", "scan -t"), ("", "partitur run")])
def test_a_polling_loop_that_sleeps_is_waiting(prefix, command):
    run(f"{prefix} mpicc.mpich -g {write('poll.c', POLLING)} -o app")
    run(f"{command} -e experiment mpirun.mpich -np 2 ./app")
    finding = diagnose("experiment")["findings"][0]
    assert finding["kind"] == "mpi_polling_wait" and finding["seconds"] > 0.3
    assert finding["cause"]["call_path"][:2] == ["main", "produce"]


@pytest.mark.parametrize("name", ["profile.cubex", "scout.cubex"])
def test_the_report_of_an_intact_trace_does_without_a_damaged_file(name):
    experiment = simulate([{"solve": [1, 5]}])[0].write()
    (experiment / name).write_text("damaged")
    result = run(["partitur", "report", experiment])
    assert "Rank 1 is late from main > solve" in result.stdout and f"does without {name}" in result.stderr
    assert (experiment / name).read_text() == "damaged"


@pytest.mark.parametrize("prefix, command", [("scorep", "scan"), ("", "partitur run")])
def test_the_launcher_in_the_wrong_place_is_named(prefix, command):
    run(f"{prefix} mpicc.mpich {write('poll.c', POLLING)} -o app")
    result = run(f"mpirun.mpich -np 2 {command} ./app", status=1)
    assert f"{command} goes before the launcher" in result.stderr and not list(Path().glob("scorep*"))


@pytest.mark.parametrize("flag, is_told", [("-g", False), ("-g0", True)])
def test_missing_debug_information_is_named(flag, is_told):
    run(["gcc", flag, write("nap.c", "#include <unistd.h>\nint main(void) { return usleep(50000); }"), "-o", "app"])
    assert ("Build it with -g" in " ".join(run("partitur run ./app").stderr.split())) == is_told


def test_a_forgotten_run_is_suggested():
    assert "partitur run mpirun" in run("partitur mpirun -np 2 ./app", status=1).stderr


def test_score_takes_an_experiment_directory():
    run(["scorep", "gcc", write("empty.c", "int main(void) { return 0; }"), "-o", "app"])
    run("scan -e experiment ./app")
    assert run("scorep-score -r experiment").stdout == run("scorep-score -r experiment/profile.cubex").stdout


def test_the_options_of_skin_are_those_of_scorep():
    plain, changed, meant = (run(f"{words} --dry-run mpicc -c app.c").stdout
                             for words in ("skin", "skin -comp=none -mode=serial", "scorep --nocompiler --mpp=none"))
    assert plain != changed == meant


def test_a_python_that_is_a_shell_script_is_measured():
    Path(write("python3", '#!/bin/sh\nexec /usr/bin/python3 "$@"\n')).chmod(0o755)
    write("app.py", "import os\nos.fsync(os.open('app.py', os.O_RDONLY))\n")
    assert run_as_it_is("-s ./python3 app.py")[1].values("visits")["fsync"] == 1


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is absent")
def test_the_flags_for_nvcc_instrument_the_host():
    write("host.cu", "int answer(void) { return 0; }\nint main(void) { return answer(); }\n")
    run(["nvcc", "host.cu", "-o", "app", *run("scorep-config --nvcc --cxxflags --ldflags --libs").stdout.split()])
    run("./app", SCOREP_EXPERIMENT_DIRECTORY="experiment")
    assert "answer()" in run("scorep-score -r experiment").stdout


@pytest.mark.parametrize("words, advice", [("app", "write ./app"), ("OMP_NUM_THREADS=2 ./app", "Put env before")])
def test_a_line_that_only_looks_right_gets_advice(words, advice):
    shutil.copy("/bin/true", "app")
    assert advice in run(f"partitur run {words}", status=1).stderr
