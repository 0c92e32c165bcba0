"""Jobs on four hosts whose clocks differ.

A time namespace shifts the system clock, but not the cycle counter. So either all hosts are told to use the system
clock, or the default holds and `cedar` has no cycle counter. `damson` learns the time from it, across two rates.
"""

import contextlib
import re
import uuid
from pathlib import Path

import pytest

from harness import run
from machines import Machine, needs_root
from mpi_runs import on_each_mpi
from staggered import TOLERANCE, build_for, check_profile, check_waits, on_each_tool

pytestmark = needs_root

CLOCK_OFFSETS = {"alder": 5000, "birch": 86400, "cedar": 0, "damson": 4999}
CLOCK_SOURCES = "/sys/devices/system/clocksource/clocksource0"
RANKS = 8
# Over TCP, MPICH 4.0 hangs in MPI_Finalize even unmeasured. So only its launcher uses the network.
NETWORK = {"OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "eth0",
           "OMPI_MCA_oob_tcp_if_include": "eth0", "UCX_TLS": "sysv,self"}


def connect(machines):
    head = machines[0]
    head.run("ip link add eth0 type bridge")
    for machine in machines[1:]:
        run(f"ip link add {machine.name} netns {head.pid} type veth peer name eth0 netns {machine.pid}")
        head.run(f"ip link set {machine.name} master eth0 up")
    addresses = {machine: f"192.0.2.{number}" for number, machine in enumerate(machines, 1)}
    names = "127.0.0.1 localhost\n" + "".join(f"{address} {machine.name}\n" for machine, address in addresses.items())
    for machine, address in addresses.items():
        machine.run(f"sh -c 'ip address add {address}/24 dev eth0 && ip link set eth0 up'")
        machine.replace_file("/etc/hosts", names)


def write_remote_shell(path, machines):
    """Like ssh, it passes on neither the environment nor the working directory."""
    cases = "".join(f"{machine.name}) enter='{machine.enter}';;\n" for machine in machines)
    path.write_text(f'#!/bin/sh\nwhile [ "${{1#-}}" != "$1" ]; do shift; done\ncase $1 in\n{cases}esac\nshift\n'
                    'exec env -i PATH=/usr/bin:/bin HOME=/ ${enter:?} sh -c "$*"\n')
    path.chmod(0o755)


@pytest.fixture
def head(tmp_path_factory, mpi):
    folder = tmp_path_factory.mktemp("hosts")
    with contextlib.ExitStack() as stack:
        machines = []
        for name, offset in CLOCK_OFFSETS.items():
            machines.append(Machine(name, folder, offset))
            stack.callback(machines[-1].stop)
        connect(machines)
        alder, _, cedar, damson = machines
        # A host with alder's boot id stands for a container there. MPICH's shared memory needs all to be such.
        for machine in [cedar, damson] if mpi == "openmpi" else []:
            machine.replace_file("/proc/sys/kernel/random/boot_id", f"{uuid.uuid4()}\n")
        for name in "current_clocksource", "available_clocksource":
            cedar.replace_file(f"{CLOCK_SOURCES}/{name}", "hpet\n")
        write_remote_shell(folder / "rsh", machines)
        yield alder


def launcher(head, mpi):
    """The ranks go round the hosts, so that those of one clock are not neighbours."""
    if mpi == "mpich":
        return (f"mpirun.mpich -launcher rsh -launcher-exec {head.folder}/rsh -iface eth0 "
                f"-hosts {','.join(CLOCK_OFFSETS)} -np {RANKS}")
    return (f"mpirun.openmpi --mca plm_rsh_agent {head.folder}/rsh --mca plm_rsh_no_tree_spawn 1 --bind-to none "
            f"--map-by node --host {','.join(f'{name}:2' for name in CLOCK_OFFSETS)} -np {RANKS}")


def check_hosts(profile):
    found = {node.findtext("name"): [int(rank.text) for rank in node.findall("locationgroup/rank")]
             for node in profile.anchor.findall("system/systemtreenode/systemtreenode")}
    assert found == {f"node {name}": [index, index + 4] for index, name in enumerate(CLOCK_OFFSETS)}


def recorded_offsets():
    """In ticks, at the start and the end, by rank."""
    lines = re.findall(r"CLOCK_OFFSET +(\d+) .*Offset: ([-+\d]+)", run("otf2-print -C experiment/traces.otf2").stdout)
    return [[int(offset) for location, offset in lines if int(location) == rank] for rank in range(RANKS)]


@on_each_mpi
@on_each_tool
def test_shifted_system_clocks(head, tool, mpi):
    build_for(tool, mpi)
    output = head.run(f"{tool} -e experiment {launcher(head, mpi)} ./app", SCOREP_TIMER="clock_gettime", **NETWORK)
    check_hosts(check_profile(RANKS))
    check_waits(output.stdout, RANKS)
    for offsets, planted in zip(recorded_offsets(), 2 * list(CLOCK_OFFSETS.values())):
        assert offsets == pytest.approx(2 * [(CLOCK_OFFSETS["alder"] - planted) * 1e9], abs=TOLERANCE * 1e9)


@on_each_mpi
@on_each_tool
def test_clocks_of_different_rates(head, tool, mpi):
    build_for(tool, mpi)
    output = head.run(f"{tool} -e experiment {launcher(head, mpi)} ./app", **NETWORK)
    check_hosts(check_profile(RANKS))
    check_waits(output.stdout, RANKS)
    start, end = recorded_offsets()[2]
    assert abs(end - start) > 1e7, "cedar's clock has the rate of the others, so this test shows nothing"


@on_each_mpi
def test_a_launcher_in_a_script(head, mpi):
    build_for("partitur run", mpi)
    Path("job.sh").write_text(f"{launcher(head, mpi)} ./app\n")
    output = head.run("partitur run -e experiment sh job.sh", **NETWORK)
    check_hosts(check_profile(RANKS))
    check_waits(output.stdout, RANKS)


@on_each_mpi
def test_a_job_that_is_ended_is_recovered(head, mpi):
    build_for("scan", mpi)
    Path("job.sh").write_text(f"""scan -t -e experiment {launcher(head, mpi)} ./app hang >output &
        while [ $(grep -c came output) != {RANKS} ] && kill -0 $!; do sleep 0.2; done
        kill $!; wait""")
    Path("output").touch()
    head.run("sh job.sh", **NETWORK)
    assert "rank 0: main > MPI_Recv, waiting for rank 1" in Path("experiment/partial.txt").read_text()
    check_hosts(check_profile(RANKS))
    check_waits(Path("output").read_text(), RANKS)
