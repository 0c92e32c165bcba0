"""On real runs: how often partitur diff raises a false alarm or finds a planted 20%, and what partitur model fits."""

import itertools
import json
import subprocess
from collections.abc import Iterable
from typing import Any

from timing import BUILD, OUR_SCOREP, PEER_SCOREP, PROGRAMS, REPETITIONS, print_table, run

COUNT, STEPS, PASSES, MORE_PASSES = 20_000, 300, 10, 12
SIZES = [2000, 4000, 8000, 16_000, 32_000]

Runs = list[str]


def measure(name: str, program: str, ranks: int, *arguments: int) -> str:
    run(["mpirun", "-np", str(ranks), f"./{program}", *map(str, arguments)], {"SCOREP_EXPERIMENT_DIRECTORY": name})
    return name


def partitur(*words: str) -> Any:
    """The exit status of diff is a verdict."""
    return json.loads(subprocess.run([BUILD / "bin" / "partitur", *words, "--json"], stdout=subprocess.PIPE).stdout)


def count_verdicts(pairs: Iterable[tuple[Runs, Runs]], planted: bool) -> str:
    results = [partitur("diff", *before, "--vs", *after) for before, after in pairs]
    if planted:
        hits = sum(any(change["kind"] == "regression" and change["call_path"][-1] == "smooth"
                       for change in result["changes"]) for result in results)
    else:
        hits = sum(result["has_regression"] for result in results)
    return f"{hits} of {len(results)}"


def verdicts(title: str, before: Runs, same: Runs, slower: Runs) -> list[str]:
    def singles(after: Runs) -> list[tuple[Runs, Runs]]:
        return [([a], [b]) for a in before for b in after if a != b]

    def triples(after: Runs) -> list[tuple[Runs, Runs]]:
        return [(list(a), list(b)) for a in itertools.combinations(before, 3) for b in itertools.combinations(after, 3)
                if not set(a) & set(b)][::4]

    return [title, *(count_verdicts(pairs(after), after is slower)
                     for pairs in (singles, triples) for after in (same, slower))]


def check_diff() -> None:
    variants = {"before": ("ours", 2, PASSES), "same": ("ours", 2, PASSES), "slower": ("ours", 2, MORE_PASSES),
                "serial": ("ours", 1, PASSES), **({"peer": ("peer", 2, PASSES)} if PEER_SCOREP else {})}
    runs: dict[str, Runs] = {name: [] for name in variants}
    for turn in range(REPETITIONS):
        for name, (program, ranks, passes) in variants.items():
            runs[name].append(measure(f"{name}{turn}", program, ranks, COUNT, STEPS, passes))
    titles = {"before": "2 ranks", "serial": "1 rank", "peer": "2 ranks under Score-P"}
    print_table("partitur diff against runs on 2 ranks: single runs, then three a side",
                ["before", "false alarms", "20% found", "false alarms", "20% found"],
                [verdicts(title, runs[name], runs["same"], runs["slower"])
                 for name, title in titles.items() if name in runs])


def check_model() -> None:
    words = [f"{size}=" + measure(f"size{size}-{turn}", "ours", 1, size, 40, PASSES, 1)
             for turn in range(3) for size in SIZES]
    print_table("partitur model at five sizes, three runs each; find_twins is quadratic and the others are linear",
                ["function", "law", "error", "verdict"],
                [[model["call_path"][-1], model["law"], f"{model['error']:.1%}", model["verdict"]]
                 for model in partitur("model", *words)["models"]])


def main() -> None:
    for name, scorep in ("ours", OUR_SCOREP), ("peer", PEER_SCOREP):
        if scorep:
            run([scorep, "mpicc", "-O2", PROGRAMS / "particles.c", "-lm", "-o", name])
    check_diff()
    check_model()
