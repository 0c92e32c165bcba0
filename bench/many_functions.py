"""A C++ program of 100,000 functions: what measuring adds when few or all are called, and reading the result."""

import shutil
from pathlib import Path

from races import Runner, print_races, race, race_command
from timing import CUBE, OUR_SCOREP, PEER_SCOREP, PROFILE, PROGRAMS, SCOREP, TRACE, Command, run

UNITS = 50
FILTERS = {"half.filter": "EXCLUDE *::update_?[01]*",
           "long.filter": "EXCLUDE MANGLED " + "\n".join(f"_ZN10physics_{unit:02}6Solver12update_a0a{n:02}EPKdi"
                                                         for unit in range(UNITS) for n in range(50))}
CASES: list[tuple[str, list[str], dict[str, str]]] = [
    ("100 are called: profile", [], PROFILE),
    ("100 are called: trace", [], TRACE),
    ("all are called: profile", ["all"], PROFILE),
    ("all are called: trace", ["all"], TRACE),
    ("all are called, a pattern excludes half", ["all"], {**PROFILE, "SCOREP_FILTERING_FILE": "half.filter"}),
    ("all are called, 2,500 are excluded by name", ["all"], {**PROFILE, "SCOREP_FILTERING_FILE": "long.filter"}),
]
MEMORY = {"SCOREP_TOTAL_MEMORY": "200M"}  # Score-P aborts with its default


def build(name: str, compiler: Command) -> None:
    """Compiling every unit would take minutes, so one is copied under other names of the same length."""
    run([*compiler, "-g", "-c", "-o", "unit.o", PROGRAMS / "many_functions.cpp"])
    code = Path("unit.o").read_bytes()
    units = [Path(f"unit_{number}.o") for number in range(UNITS)]
    for number, unit in enumerate(units):
        unit.write_bytes(code.replace(b"physics_00", b"physics_%02d" % number))
    run([*compiler, "-g", "-o", name, PROGRAMS / "many_functions_main.cpp", *units])


def runner(command: Command, settings: dict[str, str] = {}) -> Runner:
    return Runner(command, {**settings, **MEMORY})


def main() -> None:
    for name, rules in FILTERS.items():
        Path(name).write_text(f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")
    build("plain", ["g++"])
    build("ours", [OUR_SCOREP, "g++"])
    if PEER_SCOREP:
        build("peer", [PEER_SCOREP, "g++"])
    print_races("Time added to a program of 100,000 functions", "Score-P",
                [race(title, runner(["./ours", *arguments], settings),
                      runner(["./peer", *arguments], settings) if PEER_SCOREP else None,
                      runner(["./plain", *arguments]))
                 for title, arguments, settings in CASES])
    if shutil.which("uftrace"):
        build("uftraced", ["g++", "-pg"])
        record = ["uftrace", "record", "--no-libcall", "-d", "experiment", "./uftraced"]
        print_races("The same", "uftrace",
                    [race(title, runner(["./ours", *arguments], settings), runner([*record, *arguments]),
                          runner(["./plain", *arguments]))
                     for title, arguments, settings in CASES if settings is TRACE])
    run(["./ours", "all"], {"SCOREP_EXPERIMENT_DIRECTORY": "kept"})
    print_races("Reading its profile", "peer",
                [race_command("scorep-score -r kept/profile.cubex", SCOREP),
                 race_command("cube_stat -t 10 kept/profile.cubex", CUBE), race_command("partitur report kept")])
