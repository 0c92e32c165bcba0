"""The cost of measured MPI calls, on one rank that talks to itself."""

import shutil
from pathlib import Path

from timing import (OUR_SCOREP, PEER_SCOREP, PROFILE, PROGRAMS, TRACE, WORKLOADS, added_cost, eztrace, floor_probe,
                    medians, print_table, probe, run)

# For each figure that a program prints: its title, and the target for a profile.
TWO_SIDED = {"sendrecv": ("Sendrecv", "1.6 floors"), "allreduce": ("Allreduce", "1.6 floors"),
             "irecv_isend_waitall": ("Irecv + Isend + Waitall", "6 floors")}
CASES = [
    ("mpicc", WORKLOADS / "mpi_cost.c", TWO_SIDED),
    ("mpif90", PROGRAMS / "mpi_cost.f90", {name: (f"{title}, Fortran", "") for name, (title, _) in TWO_SIDED.items()}),
    ("mpicc", PROGRAMS / "mpi_extras.c", {"put_flush": ("Put + Win_flush", ""),
                                          "epoch": ("Win_post, start, Put, complete, wait", ""),
                                          "outstanding": ("a request, of 10,000 outstanding", "")}),
]

MODES = {"profile": PROFILE, "trace": TRACE}


def peer_fits(mpi: str) -> bool:
    """A Score-P installation serves one MPI."""
    if not PEER_SCOREP:
        return False
    run([PEER_SCOREP, "mpicc", "-o", "peer", WORKLOADS / "mpi_cost.c"])
    return ("libmpich" in run(["ldd", "peer"])) == (mpi == "mpich")


def time_calls(mpi: str, tools: dict[str, list[Path]], compiler: str, source: Path,
               figures: dict[str, tuple[str, str]]) -> list[list[str]]:
    variants = {"floor": floor_probe()}
    for tool, prefix in tools.items():
        run([*prefix, compiler if tool == "Score-P" else f"{compiler}.{mpi}", "-O2", "-o", tool, source])
        for mode in MODES if prefix else [""]:
            variants[tool + mode] = probe([f"mpirun.{mpi}", "-np", "1", f"./{tool}"], MODES.get(mode, {}))
    if tracer := eztrace(mpi):
        variants["EZTrace"] = probe([f"mpirun.{mpi}", "-np", "1", *tracer, "./plain"])
    results = medians(variants)
    columns = [*(tool + mode for mode in MODES for tool in ("Partitur", "Score-P")), "EZTrace"]
    floor = results["floor"]["floor"]
    return [[title, f"{floor:.1f} ns", target,
             *(added_cost(results, column, "plain", name, floor) for column in columns)]
            for name, (title, target) in figures.items()]


def main() -> None:
    for mpi in "openmpi", "mpich":
        if not shutil.which(f"mpicc.{mpi}"):
            print(f"\nThere is no mpicc.{mpi}, so that MPI is not timed.")
            continue
        tools: dict[str, list[Path]] = {"plain": [], "Partitur": [OUR_SCOREP]}
        if PEER_SCOREP and peer_fits(mpi):
            tools["Score-P"] = [PEER_SCOREP]
        print_table(f"Added time with {mpi}, and in floors",
                    ["", "floor", "target", "Partitur profile", "Score-P profile", "Partitur trace", "Score-P trace",
                     "EZTrace"],
                    [row for case in CASES for row in time_calls(mpi, tools, *case)])
