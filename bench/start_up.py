"""What start-up and finalisation add to programs that do nothing."""

import shutil

from races import Runner, build_programs, print_races, race
from timing import OURS, PEER_SCOREP, PROFILE, PROGRAMS, TRACE, Command, run

KINDS: dict[str, tuple[Command, Command]] = {
    "serial": (["gcc"], []),
    "OpenMP, 2 threads": (["gcc", "-fopenmp"], []),
    "MPI, 2 ranks": (["mpicc", "-DWITH_MPI"], ["mpirun", "-np", "2"]),
}
THREADS = {"OMP_NUM_THREADS": "2"}


def runner(command: Command, settings: dict[str, str]) -> Runner:
    return Runner(command, {**settings, **THREADS}, time_for_rounds=4)


def time_kind(title: str, compiler: Command, launcher: Command) -> list[list[str]]:
    def launch(program: str, settings: dict[str, str]) -> Runner:
        return runner([*launcher, f"./{program}"], settings)

    build_programs([*compiler, "-O2", PROGRAMS / "empty.c"])
    rows = [race(f"{title}: {mode}", launch("ours", settings), launch("peer", settings) if PEER_SCOREP else None,
                 launch("plain", {}))
            for mode, settings in (("profile", PROFILE), ("trace", TRACE))]
    return [*rows, race(f"{title}: partitur run, plain build",
                        runner([OURS / "partitur", "run", "-e", "experiment", *launcher, "./plain"], {}),
                        plain=launch("plain", {}))]


def main() -> None:
    print_races("Time added to an empty program", "Score-P",
                [row for title, kind in KINDS.items() for row in time_kind(title, *kind)])
    if shutil.which("uftrace"):
        run(["gcc", "-O2", "-pg", "-o", "uftraced", PROGRAMS / "empty.c"])
        build_programs(["gcc", "-O2", PROGRAMS / "empty.c"])
        print_races("The same", "uftrace",
                    [race("serial: trace", runner(["./ours"], TRACE),
                          runner(["uftrace", "record", "--no-libcall", "-d", "experiment", "./uftraced"], {}),
                          runner(["./plain"], {}))])
