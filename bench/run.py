"""Runs the benchmarks that are named, or all. Each is a module beside this one with a function `main`."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

import timing

SUPPORT = ("run", "timing", "races")


def main() -> None:
    available = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem not in SUPPORT)
    unknown = set(sys.argv[1:]) - set(available)
    if unknown:
        sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. There are: {', '.join(available)}.")
    if not timing.WORKLOADS.is_dir():
        sys.exit(f"The benchmarks need the workloads in {timing.WORKLOADS}.")
    for name in sys.argv[1:] or available:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=timing.BUILD) as scratch:
            os.chdir(scratch)
            importlib.import_module(name).main()
            os.chdir(timing.BUILD)


if __name__ == "__main__":
    main()
