"""Checks that includes go one way, in the folder given or in src. Prints each breach, and then exits with status 1.

A layer includes only from those before it. Within a layer, neither folders side by side nor headers form a cycle.
"""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Iterator

LAYERS = ["base", "machine", "model", "format", "symbols", "transport", "runtime", "analysis", "report", "cli"]
# It lives in another process than the layers after it.
INCLUDED_BY_NONE = "runtime"

Includes = list[tuple[Path, Path]]


def read_includes(root: Path) -> Includes:
    """Pairs of a file and a header below the root."""
    return [(file.relative_to(root), Path(name)) for file in sorted(root.rglob("*.[chS]"))
            for name in re.findall(r'^#\s*include "(.+?)"', file.read_text(), re.MULTILINE) if (root / name).exists()]


def breaches_of_layers(includes: Includes) -> Iterator[str]:
    for file, header in includes:
        own, other = file.parts[0], header.parts[0]
        if own not in LAYERS or other not in LAYERS:
            yield f"{file} includes {header}, and one of them is in no layer"
        elif own != other and (LAYERS.index(other) > LAYERS.index(own) or other == INCLUDED_BY_NONE):
            yield f"{file} includes {header}, but {own} must not depend on {other}"


def siblings(file: Path, header: Path) -> Iterator[tuple[Path, Path]]:
    """The folders side by side within a layer that hold the two, if there are such."""
    for own, other in zip(reversed(file.parents), reversed(header.parents)):
        if own != other and own.parent == other.parent != Path():
            yield own, other


def cycles(includes: Includes) -> Iterator[str]:
    graph: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file, header in includes:
        for own, other in [(file, header), *siblings(file, header)]:
            graph[own][other] = f"{file} includes {header}"
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1]
        yield "a cycle: " + "; ".join(graph[own][other] for other, own in zip(cycle, cycle[1:]))


if __name__ == "__main__":
    found = read_includes(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src")
    sys.exit("\n".join([*breaches_of_layers(found), *cycles(found)]) or 0)
