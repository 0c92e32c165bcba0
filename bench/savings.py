"""The saving that the first finding predicts, beside what its fix saves in the unmeasured program."""

import json
import shutil
from collections.abc import Callable

from timing import BUILD, OUR_SCOREP, PROGRAMS, TRACE, Command, Figures, medians, print_table, probe, run

EXAMPLES = {"ranks": 2, "front": 8, "threads": 1, "serial": 1, "lock": 1}
SETTINGS = {"OMP_NUM_THREADS": "2"}


def prediction(command: Command) -> Callable[[], Figures]:
    def measure() -> Figures:
        run(command, {**TRACE, **SETTINGS})
        diagnosis = json.loads(run([BUILD / "bin" / "partitur", "report", "--json", "experiment"]))
        shutil.rmtree("experiment")
        return {"saving": diagnosis["findings"][0]["saving"]}
    return measure


def compare(example: str, ranks: int) -> list[str]:
    launcher = ["mpirun", "--bind-to", "none", "-np", str(ranks)]
    results = medians({"flawed": probe([*launcher, "./plain", example], SETTINGS),
                       "fixed": probe([*launcher, "./plain", example, "fixed"], SETTINGS),
                       "report": prediction([*launcher, "./measured", example])})
    before, after = results["flawed"]["run"] / 1e9, results["fixed"]["run"] / 1e9
    predicted = results["report"]["saving"]
    return [example, f"{before:.2f} s", f"{before - after:.3f} s", f"{predicted:.3f} s",
            f"{predicted / (before - after) - 1:+.0%}"]


def main() -> None:
    build = ["mpicc", "-O2", "-fopenmp", str(PROGRAMS / "imbalanced.c"), "-lm", "-o"]
    run([*build, "plain"])
    run([OUR_SCOREP, *build, "measured"])
    print_table("Savings: real and predicted", ["", "run time", "saved", "predicted", "error"],
                [compare(example, ranks) for example, ranks in EXAMPLES.items()])
