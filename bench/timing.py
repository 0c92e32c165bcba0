"""What the benchmarks share: finding the tools, running variants in turn, and printing medians."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PROGRAMS = ROOT / "bench" / "programs"
WORKLOADS = ROOT.parent / "shared" / "workloads"
REPETITIONS = 5

OURS = BUILD / "bin"
SCOREP, SCALASCA, CUBE = (Path(prefix).resolve() / "bin" if (prefix := os.environ.get(f"{peer}_PREFIX")) else None
                          for peer in ("SCOREP", "SCALASCA", "CUBE"))
OUR_SCOREP = OURS / "scorep"
PEER_SCOREP = SCOREP / "scorep" if SCOREP else None

PROFILE = {"SCOREP_EXPERIMENT_DIRECTORY": "experiment"}
TRACE = {**PROFILE, "SCOREP_ENABLE_TRACING": "true", "SCOREP_ENABLE_PROFILING": "false"}

MPI_ON_ONE_MACHINE = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1",
                      "OMPI_MCA_btl": "self,vader", "OMPI_MCA_rmaps_base_oversubscribe": "1"}

Command = Sequence[str | Path]
Figures = dict[str, float]


def run(command: Command, environment: Mapping[str, str] = {}) -> str:
    result = subprocess.run(command, env={**os.environ, **MPI_ON_ONE_MACHINE, **environment}, capture_output=True,
                            text=True)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def remove_experiments() -> None:
    for leftover in Path().glob("experiment*"):
        shutil.rmtree(leftover)


def probe(command: Command, environment: Mapping[str, str] = {}) -> Callable[[], Figures]:
    """A variant that prints its own figures as `ns_<name> <value>` lines. `seconds` is the whole command's time."""
    def measure() -> Figures:
        start = time.perf_counter()
        lines = [line.split() for line in run(command, environment).splitlines() if line.startswith("ns_")]
        seconds = time.perf_counter() - start
        remove_experiments()
        return {"seconds": seconds, **{name.removeprefix("ns_"): float(value) for name, value in lines}}
    return measure


def eztrace(module: str) -> list[str]:
    """The prefix for a plain program; empty if EZTrace is not installed."""
    return ["eztrace", "-t", module, "-o", "experiment"] if shutil.which("eztrace") else []


def medians(variants: Mapping[str, Callable[[], Figures]], repetitions: int = REPETITIONS) -> dict[str, Figures]:
    """Takes turns, so that a change in the machine's load meets all variants alike."""
    rounds = [{name: measure() for name, measure in variants.items()} for _ in range(repetitions)]
    return {name: {figure: statistics.median(one[name][figure] for one in rounds) for figure in rounds[0][name]}
            for name in variants}


def floor_probe() -> Callable[[], Figures]:
    """Its figure `floor` is the time of two reads of the cycle counter."""
    run(["gcc", "-O2", "-o", "floor", WORKLOADS / "calls.c"])
    return probe(["./floor", "1"])


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    print(f"\n{title}")
    for line in lines:
        print("  ".join(cell.rjust(width) if column else cell.ljust(width)
                        for column, (cell, width) in enumerate(zip(line, widths))))
    sys.stdout.flush()


def added_cost(results: Mapping[str, Figures], variant: str, plain: str, figure: str, floor: float) -> str:
    """A table cell: what the variant adds to the plain run, in nanoseconds and floors."""
    if figure not in results.get(variant, {}):
        return "-"
    added = results[variant][figure] - results[plain][figure]
    return f"{added:+.1f} ns ({added / floor:.2f})"
