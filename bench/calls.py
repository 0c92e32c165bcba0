"""The cost of a measured function call."""

import shutil
from pathlib import Path

from timing import (OUR_SCOREP, PEER_SCOREP, PROFILE, PROGRAMS, TRACE, WORKLOADS, added_cost, floor_probe, medians,
                    print_table, probe, run)

FILTERED = {**PROFILE, "SCOREP_FILTERING_FILE": "all.filter"}
CASES = [
    ("profile", WORKLOADS / "calls.c", PROFILE, "1.2 floors"),
    ("profile, 512 callees in random order", PROGRAMS / "random_calls.c", PROFILE, "2 floors"),
    ("trace, file write included", WORKLOADS / "calls.c", TRACE, "1.7 floors"),
    ("profile and trace", WORKLOADS / "calls.c", {**TRACE, "SCOREP_ENABLE_PROFILING": "true"}, ""),
    ("profile with clock_gettime", WORKLOADS / "calls.c", {**PROFILE, "SCOREP_TIMER": "clock_gettime"}, ""),
    ("filtered", WORKLOADS / "calls.c", FILTERED, "+0.5 ns"),
]


def builds(source: Path) -> dict[str, list[str | Path]]:
    prefixes: dict[str, list[str | Path]] = {"plain": ["gcc"], "Partitur": [OUR_SCOREP, "gcc"]}
    if PEER_SCOREP:
        prefixes["Score-P"] = [PEER_SCOREP, "gcc"]
    return {name: [*prefix, "-O2", "-o", name, source] for name, prefix in prefixes.items()}


def time_calls(title: str, source: Path, settings: dict[str, str], target: str) -> list[str]:
    commands = builds(source)
    for command in commands.values():
        run(command)
    variants = {"floor": floor_probe(), **{name: probe([f"./{name}"], settings) for name in commands}}
    if settings is TRACE and shutil.which("uftrace"):
        run(["gcc", "-O2", "-pg", "-o", "uftraced", source])
        variants["uftrace"] = probe(["uftrace", "record", "--no-libcall", "-d", "experiment", "./uftraced"])
    results = medians(variants)
    floor = results["floor"]["floor"]
    costs = [added_cost(results, tool, "plain", "per_call", floor) for tool in ("Partitur", "uftrace", "Score-P")]
    return [title, f"{floor:.1f} ns", target, *costs]


def main() -> None:
    Path("all.filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE main SCOREP_REGION_NAMES_END\n")
    print_table("Added time per call, and in floors (two reads of the cycle counter)",
                ["", "floor", "target", "Partitur", "uftrace", "Score-P"], [time_calls(*case) for case in CASES])
