"""The commands on a small experiment, where starting up is most of the time, and on large ones."""

import shutil
from pathlib import Path

from analysis import EXPERIMENT, many_ranks, on_two_ranks
from cube_tools import write_profile
from races import PEERS_FIRST, Runner, print_races, race, race_command
from timing import CUBE, OUR_SCOREP, OURS, PROGRAMS, SCALASCA, SCOREP, TRACE, WORKLOADS, run

SMALL = [("scorep-config --cflags", SCOREP), ("scorep-config --libs", SCOREP),
         ("scorep-info config-vars --full", SCOREP), ("scorep-score -r small/profile.cubex", SCOREP),
         ("scout.ser small/traces.otf2", SCALASCA),
         ("square -F -s small", SCALASCA), ("cube_stat small/profile.cubex", CUBE),
         ("cube_dump -w small/profile.cubex", CUBE), ("cube_calltree -m time small/profile.cubex", CUBE),
         ("cube_diff small/profile.cubex small/profile.cubex", CUBE), ("partitur report small", None),
         ("partitur diff small small", None), ("partitur export --format csv small", None)]
WIDE = [("scorep-score -r summed/profile.cubex", SCOREP), ("square -F -s summed", SCALASCA),
        ("partitur report summed", None), ("partitur diff summed summed", None), ("square -F -s traced", SCALASCA),
        ("partitur report traced", None)]


def make_experiments() -> None:
    run([OUR_SCOREP, "gcc", "-O2", "-o", "paths", PROGRAMS / "many_paths.c"])
    run(["./paths", "2"], {"SCOREP_EXPERIMENT_DIRECTORY": "small", "SCOREP_ENABLE_TRACING": "true"})
    Path("summed").mkdir()
    write_profile("summed/profile.cubex")
    many_ranks(10_000)
    run([OURS / "scout", EXPERIMENT.rename("traced")])
    on_two_ranks(WORKLOADS / "halo.c", 200_000)
    run([OURS / "scout", EXPERIMENT.rename("halo")])


def race_scan() -> list[str]:
    """Scalasca launches only what Score-P has built."""
    def runner(scorep: Path, scalasca: Path, program: str, settings: dict[str, str]) -> Runner:
        run([scorep / "scorep", "gcc", "-O2", "-o", program, PROGRAMS / "empty.c"])
        return Runner([scalasca / "scan", "-s", "-e", "experiment", f"./{program}"], settings)

    return race("scan -s ./empty", runner(OURS, OURS, "ours", {}),
                runner(SCOREP, SCALASCA, "peer", PEERS_FIRST) if SCOREP and SCALASCA else None)


def race_with_uftrace() -> list[str]:
    """Each tool sums up its own trace of the same calls."""
    run([OUR_SCOREP, "gcc", "-O2", "-o", "calls", WORKLOADS / "calls.c"])
    run(["./calls"], {**TRACE, "SCOREP_EXPERIMENT_DIRECTORY": "calls.ours"})
    run(["gcc", "-O2", "-pg", "-o", "uftraced", WORKLOADS / "calls.c"])
    run(["uftrace", "record", "--no-libcall", "-d", "calls.peer", "./uftraced"])
    return race("report", Runner([OURS / "partitur", "report", "calls.ours"]),
                Runner(["uftrace", "report", "-d", "calls.peer"]))


def main() -> None:
    make_experiments()
    print_races("A small experiment", "peer",
                [race("true, which is the floor", Runner(["true"])), race_scan(),
                 *(race_command(*command) for command in SMALL)])
    print_races("10,000 locations", "peer", [race_command(*command) for command in WIDE])
    print_races("An analysed trace of 18.6 M events", "peer", [race_command("square -F -s halo", SCALASCA)])
    if shutil.which("uftrace"):
        print_races("The trace of calls.c", "uftrace", [race_with_uftrace()])
