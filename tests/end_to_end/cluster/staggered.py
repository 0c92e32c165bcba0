"""Builds programs/staggered.c, and checks an experiment against the times that the program itself has printed."""

import re
from collections import Counter

import pytest

from analysing import Analysis
from cubex_reader import Cubex
from harness import PROGRAMS, run

on_each_tool = pytest.mark.parametrize("tool", ["scan -t", "partitur run"])

# A rank may lose the processor between its own reading of the clock and the measurement's. The delays are 0.2 s.
TOLERANCE = 0.04


def build_for(tool, mpi):
    run([*["scorep"] * tool.startswith("scan"), f"mpicc.{mpi}", "-g", PROGRAMS / "staggered.c", "-o", "app"])


def true_waits(output, size):
    lines = re.findall(r"rank (\d+) came at (.*)", output)
    came = {int(rank): list(map(float, times.split())) for rank, times in lines}
    assert len(came) == size, output
    sent, met, reduced = zip(*(came[rank] for rank in range(size)))
    half = size // 2
    return {"mpi_latesender": [max(0, sent[rank + half] - sent[rank]) for rank in range(half)] + [0] * half,
            "mpi_barrier_wait": [max(met) - time for time in met],
            "mpi_wait_nxn": [max(reduced) - time for time in reduced]}


def check_waits(output, size):
    """Without the analyser's correction of timestamps, which would hide wrong offsets."""
    analysis = Analysis("experiment", "--no-time-correct")
    for metric, expected in true_waits(output, size).items():
        found = Counter()
        for (_, rank), seconds in analysis[metric].items():
            found[rank] += seconds
        assert max(expected) > 2 * TOLERANCE
        assert [found[rank] for rank in range(size)] == pytest.approx(expected, abs=TOLERANCE), metric


def check_profile(size):
    profile = Cubex("experiment/profile.cubex")
    assert profile.locations == [(rank, 0) for rank in range(size)]
    for rank in range(size):
        visits = profile.values("visits", rank)
        assert visits["main/barrier/MPI_Barrier"] == visits["main/reduction/MPI_Allreduce"] == 1
        assert visits["main/message/" + ("MPI_Recv" if rank < size // 2 else "MPI_Send")] == 1
    return profile
