"""The cost of user regions, parameters, a counter, an I/O call and malloc."""

from collections.abc import Iterable
from pathlib import Path

from timing import (OUR_SCOREP, PEER_SCOREP, PROFILE, PROGRAMS, ROOT, TRACE, added_cost, eztrace, medians, print_table,
                    probe, run)

# The title, the measured program's argument, the plain program's, and the setting.
CASES: list[tuple[str, str, str, dict[str, str]]] = [
    ("user region (target: 1.3 floors)", "region", "region", {}),
    ("region by name", "name", "name", {}),
    ("region with a parameter", "parameter", "parameter", {}),
    ("call with a counter, beyond 2 getrusage", "call", "getrusage", {"SCOREP_METRIC_RUSAGE": "ru_minflt"}),
    ("call with a plug-in's counter", "call", "call", {"SCOREP_METRIC_PLUGINS": "ticks", "SCOREP_METRIC_TICKS": "ticks",
                                                       "LD_LIBRARY_PATH": "."}),
    ("write", "write", "write", {"SCOREP_IO_POSIX": "true"}),
    ("malloc and free", "malloc", "malloc", {"SCOREP_MEMORY_RECORDING": "true"}),
    ("malloc and free, not recorded", "malloc", "malloc", {}),
]
# The title, the argument, the setting, and EZTrace's module.
TRACED_CASES = [("write", "write", "SCOREP_IO_POSIX", "posixio"),
                ("malloc and free", "malloc", "SCOREP_MEMORY_RECORDING", "memory")]


def time_traced(tools: Iterable[str], title: str, case: str, setting: str, module: str) -> list[str]:
    variants = {"floor": probe(["./plain", "floor"]), "plain": probe(["./plain", case]),
                **{name: probe([f"./{name}", case], {**TRACE, setting: "true"}) for name in tools}}
    if tracer := eztrace(module):
        variants["EZTrace"] = probe([*tracer, "./plain", case])
    results = medians(variants)
    return [title, *(added_cost(results, name, "plain", "each", results["floor"]["each"])
                     for name in ("Partitur", "Score-P", "EZTrace"))]


def main() -> None:
    prefixes: dict[str, list[str | Path]] = {"Partitur": [OUR_SCOREP, "--user"]}
    if PEER_SCOREP:
        prefixes["Score-P"] = [PEER_SCOREP, "--user"]
    source: list[str | Path] = ["gcc", "-O2", "-D_GNU_SOURCE", PROGRAMS / "extras_cost.c"]
    run([*source, f"-I{ROOT / 'include'}", "-o", "plain"])
    run(["gcc", "-O2", "-shared", "-fPIC", f"-I{ROOT / 'include'}", PROGRAMS / "ticks_plugin.c", "-o", "libticks.so"])
    for name, prefix in prefixes.items():
        run([*prefix, *source, "-o", name])
    rows = []
    for title, case, plain_case, settings in CASES:
        results = medians({"floor": probe(["./plain", "floor"]), "plain": probe(["./plain", plain_case]),
                           **{name: probe([f"./{name}", case], {**PROFILE, **settings}) for name in prefixes}})
        rows.append([title, f"{results['plain']['each']:.0f} ns",
                     *(added_cost(results, name, "plain", "each", results["floor"]["each"])
                       for name in ("Partitur", "Score-P"))])
    print_table("Added time in a profile, and in floors", ["", "plain", "Partitur", "Score-P"], rows)
    print_table("Added time in a trace, and in floors", ["", "Partitur", "Score-P", "EZTrace"],
                [time_traced(prefixes, *case) for case in TRACED_CASES])
