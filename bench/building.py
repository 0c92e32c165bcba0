"""The cost of compiling and linking through `scorep`."""

import shutil
from pathlib import Path

from timing import OUR_SCOREP, PEER_SCOREP, WORKLOADS, medians, print_table, probe

REPETITIONS = 11
FORTRAN = Path(__file__).resolve().parents[1] / "tests" / "end_to_end" / "programs" / "visits.f90"
CASES: list[tuple[list[str], str, list[str | Path]]] = [
    ([], "gcc", [WORKLOADS / "calls.c"]),
    ([], "gcc", ["-c", WORKLOADS / "calls.c"]),
    (["--instrument-filter=some.filter"], "gcc", ["-c", WORKLOADS / "calls.c"]),
    ([], "gcc", ["-fopenmp", WORKLOADS / "omp_cost.c"]),
    ([], "clang", [WORKLOADS / "calls.c"]),
    ([], "gfortran", [FORTRAN]),
    ([], "mpicc.openmpi", [WORKLOADS / "mpi_cost.c"]),
    ([], "mpicc.openmpi", ["-c", WORKLOADS / "mpi_cost.c"]),
    ([], "mpicc.mpich", [WORKLOADS / "mpi_cost.c"]),
    ([], "mpicc.mpich", ["-c", WORKLOADS / "mpi_cost.c"]),
]


def time_build(options: list[str], compiler: str, arguments: list[str | Path]) -> list[str]:
    prefixes: dict[str, list[str | Path]] = {"plain": [], "Partitur": [OUR_SCOREP, *options]}
    # Score-P works only with the compiler and the MPI that it was built for.
    if PEER_SCOREP and compiler not in ("clang", "mpicc.mpich"):
        prefixes["Score-P"] = [PEER_SCOREP, *options]
    results = medians({name: probe([*prefix, compiler, "-O2", "-w", *arguments, "-o", name])
                       for name, prefix in prefixes.items()}, REPETITIONS)
    plain = results["plain"]["seconds"]
    title = " ".join([*(option.split("=")[0] for option in options), compiler, *(Path(word).name for word in arguments)])
    return [title, f"{plain * 1000:.0f} ms",
            *(f"{results[name]['seconds'] / plain:.2f}" if name in results else "-" for name in ("Partitur", "Score-P"))]


def main() -> None:
    Path("some.filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE main SCOREP_REGION_NAMES_END\n")
    print_table("Time to build with -O2, as a multiple of the plain command's (target: 1.3)",
                ["", "plain", "Partitur", "Score-P"], [time_build(*case) for case in CASES if shutil.which(case[1])])
