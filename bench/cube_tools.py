"""The cube_* commands on a profile of 10,000 locations, beside Cube's own from CUBE_PREFIX, and the exports."""

import random
import runpy

from races import print_races, race_command
from timing import BUILD, CUBE, ROOT, run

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


def main() -> None:
    write_profile("a.cubex")
    write_profile("b.cubex")
    print_races(f"Cube's tools: {RANKS * THREADS} locations, {PATH_COUNT} call paths, 2 metrics", "Cube",
                [*(race_command(command, CUBE) for command in COMMANDS),
                 *(race_command(f"partitur export --format {form} a.cubex") for form in EXPORTS)])
