"""Jobs of a one-node Slurm, which runs on a machine of its own with only a loopback interface."""

import os
import shutil
import time
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import run
from machines import Machine, needs_root
from mpi_runs import on_each_mpi
from staggered import build_for, check_profile, check_waits, on_each_tool

pytestmark = [needs_root, pytest.mark.skipif(not shutil.which("slurmctld"), reason="Slurm is absent")]

RANKS = 4
SRUN = {"openmpi": "srun --mpi=pmix", "mpich": "srun --mpi=pmi2"}
CONFIGURATION = """
ClusterName=test
SlurmctldHost=elm(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=elm NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=elm Default=YES
"""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm")
    machine = Machine("elm", folder)
    try:
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")  # which does nothing until it is used
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        machine.replace_file("/etc/hosts", "127.0.0.1 localhost elm\n")
        # Slurm resolves names only for a family of addresses of which the machine has more than 127.0.0.1.
        machine.run("ip address add 127.0.0.2/8 dev lo")
        machine.run(f"mungekey --create --keyfile={folder}/munge.key")
        files = " ".join(f"--{name}-file={folder}/munge.{name}" for name in ("key", "log", "pid", "seed"))
        machine.run(f"munged --force --socket={folder}/munge.socket {files}")
        machine.run("slurmctld")
        machine.run("slurmd")
        wait_until(lambda: machine.run("sinfo --noheader --format=%T", status=None).stdout == "idle\n")
        yield machine
    finally:
        machine.stop()
        os.environ.pop("SLURM_CONF", None)


def write_job(command):
    Path("job.sh").write_text(f"#!/bin/sh\n#SBATCH --ntasks={RANKS} --output=output\n{command}\n")


def check_job(output):
    check_profile(RANKS)
    check_waits(output, RANKS)


@on_each_mpi
@on_each_tool
@pytest.mark.parametrize("export", ["", "--export=PATH,OMPI_MCA_pml,OMPI_MCA_btl"])
def test_srun(node, tool, mpi, export):
    build_for(tool, mpi)
    check_job(node.run(f"{tool} -e experiment {SRUN[mpi]} {export} -n{RANKS} ./app").stdout)


@on_each_mpi
@on_each_tool
def test_a_batch_job(node, tool, mpi):
    build_for(tool, mpi)
    write_job(f"{tool} {SRUN[mpi]} ./app")
    node.run("sbatch --wait job.sh")
    Path(f"scorep_app_{RANKS}_trace").rename("experiment")
    assert Path("experiment", "scout.cubex" if tool.startswith("scan") else "report.html").exists()
    check_job(Path("output").read_text())


@on_each_mpi
@pytest.mark.parametrize("command", [
    "salloc -n4 scan -t -e experiment {srun}", "scan -t -e experiment salloc -n4 {srun}",
    "partitur run -e experiment salloc -n4 {srun}", "salloc -n4 partitur run -e experiment mpirun.{mpi}"])
def test_an_allocation(node, command, mpi):
    build_for("scan" if "scan" in command else "partitur run", mpi)
    check_job(node.run(command.format(srun=SRUN[mpi], mpi=mpi) + " ./app", OMPI_MCA_oob_tcp_if_include="lo").stdout)


@on_each_mpi
def test_the_analysis_runs_under_srun(node, mpi):
    build_for("scan", mpi)
    result = node.run(f"scan -t -e experiment {SRUN[mpi]} -n{RANKS} ./app", SCAN_TRACE_ANALYZER="scout.mpi")
    assert "Analyze start: srun" in result.stderr and "warning" not in result.stderr
    launched = Cubex("experiment/scout.cubex").members
    run("scout experiment")
    assert Cubex("experiment/scout.cubex").members == launched


@on_each_mpi
def test_a_cancelled_job_is_recovered_later(node, mpi):
    build_for("scan", mpi)
    write_job(f"{SRUN[mpi]} ./app hang")
    job = node.run("sbatch --parsable job.sh", SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_ENABLE_TRACING="true",
                   PARTITUR_CHECKPOINT=0).stdout
    wait_until(lambda: Path("output").exists() and Path("output").read_text().count("came") == RANKS)
    node.run(f"scancel {job}")
    wait_until(lambda: not node.run("squeue --noheader").stdout)
    run("partitur recover experiment")
    check_job(Path("output").read_text())


def test_jobs_at_their_time_limit_are_recovered(node, monkeypatch):
    """Both at once, since the shortest limit is a minute."""
    folders = []
    for tool, mpi in ("scan -t", "openmpi"), ("partitur run", "mpich"):
        folders.append(node.folder / mpi)
        folders[-1].mkdir()
        monkeypatch.chdir(folders[-1])
        build_for(tool, mpi)
        write_job(f"{tool} -e experiment {SRUN[mpi]} ./app hang")
        # So that what is recovered was written at the limit.
        node.run("sbatch --time=1 job.sh", PARTITUR_CHECKPOINT=0)
    wait_until(lambda: not node.run("squeue --noheader").stdout, seconds=240)
    for folder in folders:
        monkeypatch.chdir(folder)
        output = Path("output").read_text()
        assert "DUE TO TIME LIMIT" in output
        assert "rank 0: main > MPI_Recv, waiting for rank 1" in Path("experiment/partial.txt").read_text(), output
        check_job(output)
        assert Cubex("experiment/profile.cubex").values("time", 0)["main/MPI_Recv"] > 50
