"""The cube_* commands on a profile of 10,000 locations, beside Cube's own from CUBE_PREFIX, and the exports."""

import os
import random
import runpy
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from timing import BUILD, ROOT, Figures, medians, print_table, run

RANKS, THREADS, PATH_COUNT = 2500, 4, 200
COMMANDS = ["cube_stat -m time,visits a.cubex", "cube_stat -% a.cubex", "cube_stat -t 10 a.cubex",
            "cube_calltree -m time -i -p a.cubex", "cube_dump -w a.cubex", "cube_dump -m time -t aggr -z incl a.cubex",
            "cube_dump -m time,visits -c 0-49 -s csv2 a.cubex", "cube_diff a.cubex b.cubex",
            "cube_merge a.cubex b.cubex", "cube_mean a.cubex b.cubex", "cube_cut -p f1 a.cubex"]
EXPORTS = ["csv", "json --by-location", "folded"]


def write_profile(name: str) -> None:
    chance = random.Random(name)
    depths = [0, *(1 + index % 5 for index in range(PATH_COUNT - 1))]
    paths = [(depth, f"f{index}") for index, depth in enumerate(depths)]
    locations = range(RANKS * THREADS)
    metrics = {"visits": [[chance.getrandbits(10) for _ in locations] for _ in paths],
               "time": [[chance.random() for _ in locations] for _ in paths]}
    write_cubex = runpy.run_path(str(ROOT / "tests/end_to_end/cubex_writer.py"))["write_cubex"]
    write_cubex("plain.cubex", paths, metrics, RANKS, THREADS)
    run([BUILD / "bin/cube_merge", "-C", "-o", name, "plain.cubex"])  # adds the node and the fields that Cube needs


def timed(prefix: Path, command: str) -> Callable[[], Figures]:
    def measure() -> Figures:
        tool, *arguments = command.split()
        start = time.perf_counter()
        subprocess.run([prefix / "bin" / tool, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                       check=True)
        return {"seconds": time.perf_counter() - start}
    return measure


def compare(command: str, prefixes: dict[str, Path]) -> list[str]:
    results = medians({name: timed(prefix, command) for name, prefix in prefixes.items()}, repetitions=3)
    ours = results["Partitur"]["seconds"]
    if "Cube" not in results:
        return [command, f"{ours:.3f} s", "-", "-"]
    theirs = results["Cube"]["seconds"]
    return [command, f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.2f}"]


def main() -> None:
    write_profile("a.cubex")
    write_profile("b.cubex")
    ours = {"Partitur": BUILD}
    both = {**ours, "Cube": Path(os.environ["CUBE_PREFIX"])} if os.environ.get("CUBE_PREFIX") else ours
    print_table(f"Cube's tools: {RANKS * THREADS} locations, {PATH_COUNT} call paths, 2 metrics",
                ["", "Partitur", "Cube", "ratio"],
                [*(compare(command, both) for command in COMMANDS),
                 *(compare(f"partitur export --format {form} a.cubex", ours) for form in EXPORTS)])
