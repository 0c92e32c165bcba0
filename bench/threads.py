"""The cost of measured OpenMP constructs and Pthread calls, on two threads."""

from pathlib import Path

from timing import (OUR_SCOREP, PEER_SCOREP, PROFILE, PROGRAMS, TRACE, WORKLOADS, added_cost, eztrace, floor_probe,
                    medians, print_table, probe, run)

TWO_THREADS = {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "true"}
# Score-P cannot write its buffer out within a parallel region, and aborts if that is full.
MEMORY = {"Score-P": {"SCOREP_TOTAL_MEMORY": "3G"}}
TARGETS = {"parallel": "14", "barrier": "2.2", "task": "5.3"}
# EZTrace's module, compiler prefix and the program's argument. It defines a group for every parallel region, so it
# gets fewer, and it often hangs when threads come and go.
EZTRACE: dict[str, tuple[str, list[str], str]] = {
    "libgomp": ("openmp", ["eztrace_cc"], "20000"),
    "libomp": ("ompt", [], "20000"),
    "Pthreads": ("pthread", [], "no threads"),
}


def time_program(title: str, compiler: str, source: Path, flag: str) -> list[list[str]]:
    prefixes: dict[str, list[str | Path]] = {"plain": [], "Partitur": [OUR_SCOREP]}
    if PEER_SCOREP and compiler == "gcc":
        prefixes["Score-P"] = [PEER_SCOREP]
    variants = {"floor": floor_probe()}
    for name, prefix in prefixes.items():
        run([*prefix, compiler, "-O2", "-D_GNU_SOURCE", flag, "-o", name, source])
        variants[name] = probe([f"./{name}"], {**PROFILE, **TWO_THREADS})
        if prefix:
            variants[f"{name} trace"] = probe([f"./{name}"], {**TRACE, **TWO_THREADS, **MEMORY.get(name, {})})
    module, wrapper, argument = EZTRACE[title]
    if tracer := eztrace(module):
        run([*wrapper, compiler, "-O2", "-D_GNU_SOURCE", flag, "-o", "eztraced", source])
        variants["EZTrace"] = probe([*tracer, "./eztraced", argument], TWO_THREADS)
    results = medians(variants, 9)
    return [[f"{title}: {figure}", f"{results['plain'][figure]:.0f} ns", TARGETS.get(figure, "") * (compiler == "gcc"),
             *(added_cost(results, variant, "plain", figure, results["floor"]["floor"])
               for variant in ("Partitur", "Partitur trace", "Score-P", "Score-P trace", "EZTrace"))]
            for figure in results["plain"] if figure != "seconds"]


def main() -> None:
    print_table("Added time per construct, and in floors",
                ["", "plain", "target", "Partitur profile", "trace", "Score-P profile", "trace", "EZTrace"],
                time_program("libgomp", "gcc", WORKLOADS / "omp_cost.c", "-fopenmp")
                + time_program("libomp", "clang", WORKLOADS / "omp_cost.c", "-fopenmp")
                + time_program("Pthreads", "gcc", PROGRAMS / "pthread_cost.c", "-pthread"))
