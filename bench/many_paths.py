"""A million call paths: measuring them, and every command that reads the result."""

from races import Runner, build_programs, print_races, race, race_command
from timing import CUBE, PEER_SCOREP, PROFILE, PROGRAMS, SCALASCA, SCOREP, TRACE, run

DEPTH = "6"
MEMORY = {"SCOREP_TOTAL_MEMORY": "1G"}  # Score-P aborts with its default
READERS = [("scorep-score -r kept/profile.cubex", SCOREP), ("cube_stat -t 10 kept/profile.cubex", CUBE),
           ("cube_calltree -m time kept/profile.cubex", CUBE),
           ("cube_diff kept/profile.cubex kept/profile.cubex", CUBE), ("scout.ser kept/traces.otf2", SCALASCA),
           ("square -F -s kept", SCALASCA), ("partitur report kept", None),
           ("partitur diff kept/profile.cubex kept/profile.cubex", None),
           ("partitur export --format csv kept/profile.cubex", None),
           ("partitur export --format folded kept/profile.cubex", None)]


def main() -> None:
    build_programs(["gcc", "-O2", PROGRAMS / "many_paths.c"])
    print_races("Time added to a program with 1.1 million call paths", "Score-P",
                [race(mode, Runner(["./ours", DEPTH], {**settings, **MEMORY}),
                      Runner(["./peer", DEPTH], {**settings, **MEMORY}) if PEER_SCOREP else None,
                      Runner(["./plain", DEPTH]))
                 for mode, settings in (("profile", PROFILE), ("trace", TRACE))])
    run(["./ours", DEPTH], {"SCOREP_EXPERIMENT_DIRECTORY": "kept", "SCOREP_ENABLE_TRACING": "true", **MEMORY})
    print_races("Reading the result", "peer", [race_command(*reader) for reader in READERS])
