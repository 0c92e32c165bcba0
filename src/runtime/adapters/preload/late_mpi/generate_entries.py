"""Writes an entry for each MPI function of any adapter. It jumps to where binding.c has found the function."""

import argparse
import subprocess
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("adapters", nargs="+")
    options = parser.parse_args()
    symbols = subprocess.run(["nm", "-Dj", "--defined-only", *options.adapters], text=True, stdout=subprocess.PIPE,
                             check=True).stdout.split()
    names = sorted({name for name in symbols if name.startswith(("MPI_", "MPIX_", "PMPI_", "PMPIX_"))})
    options.output.write_text("".join(f"        entry {name}\n" for name in names))


if __name__ == "__main__":
    main()
