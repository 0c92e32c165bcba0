"""The time and memory of a full analysis, beside otf2-print --silent, which only reads the trace."""

import os
import re
import resource
import shutil
import struct
import sys
import time
from collections.abc import Callable
from pathlib import Path

from timing import (BUILD, OUR_SCOREP, PROGRAMS, ROOT, SCALASCA, TRACE, WORKLOADS, Command, Figures, medians,
                    print_table, run)

sys.path.append(str(ROOT / "tests" / "end_to_end"))
import trace_writer  # noqa: E402

SCOUT = BUILD / "bin" / "scout"
PEER_SCOUT = SCALASCA / "scout.mpi" if SCALASCA else None
EXPERIMENT = Path("experiment")
MAX_OPEN_FILES = 1024
MAX_PRINTED_RANKS = 512  # otf2-print opens all files at once
PEER_CASES = ("halo 200000, 2 ranks", "collectives, 2 ranks")
CLOCK_OFFSET_RECORD = 6


def measured(source: Path, steps: int, compiler: Command, launcher: Command) -> None:
    run([OUR_SCOREP, *compiler, "-O2", "-o", "app", source])
    run([*launcher, "./app", str(steps)], {**TRACE, "SCOREP_TOTAL_MEMORY": "250M", "OMP_NUM_THREADS": "2"})


def on_two_ranks(source: Path, steps: int) -> None:
    measured(source, steps, ["mpicc"], ["mpirun", "-np", "2"])


def skewed_halo() -> None:
    """Replaces the clock offsets of rank 1 with ones that are 20,000 ticks too large."""
    on_two_ranks(WORKLOADS / "halo.c", 200_000)
    path = EXPERIMENT / "traces" / "1.def"
    data, at, kept = path.read_bytes(), 18, []
    while data[at] > 2:
        size = 2 + data[at + 1] if data[at + 1] < 255 else 10 + struct.unpack_from("<Q", data, at + 2)[0]
        kept += [data[at:at + size]] * (data[at] != CLOCK_OFFSET_RECORD)
        at += size
    offsets = [trace_writer.record(CLOCK_OFFSET_RECORD, trace_writer.encode("TCT", (when, 20_000, 0)))
               for when in (0, 2**62)]
    path.write_bytes(trace_writer.chunked(kept + offsets, are_events=False))


def many_ranks(size: int) -> None:
    """A ring with uneven work and reductions; at the end all report to rank 0, which answers each."""
    trace = trace_writer.WrittenTrace(size)
    for rank in trace.ranks:
        left, right = (rank.rank - 1) % size, (rank.rank + 1) % size
        with rank.region("main", 0, 200):
            rank.call("MPI_Init", 0, 1)
            for start in range(10, 50, 10):
                ready = start + 1 + (rank.rank * 7919 + start) % 1000 / 1000
                rank.call("work", start, ready)
                rank.call("MPI_Sendrecv", ready, start + 3, [("send", (right, 0, 0, 8))], [("recv", (left, 0, 0, 8))])
                rank.collective("MPI_Allreduce", ready + 3, start + 6)
            if rank.rank:
                rank.send(60 + 10 * rank.rank / size, 71, 0)
                rank.recv(71, 100, 0)
            else:
                for other in range(1, size):
                    rank.recv(60 + 10 * (other - 1) / size, 60 + 10 * other / size, other)
                for other in range(1, size):
                    rank.send(80 + 10 * other / size, 80 + 10 * other / size, other)
            rank.call("MPI_Finalize", 100, 101)
    trace.write(str(EXPERIMENT))


def timed(command: Command) -> Callable[[], Figures]:
    def measure() -> Figures:
        start = time.perf_counter()
        output = run(["/usr/bin/time", "-o", "usage", "-f", "%U %S %M", *command])
        seconds = time.perf_counter() - start
        user, system, kibibytes = map(float, Path("usage").read_text().split())
        events = re.search(r"Analysed (\d+) events", output)
        return {"seconds": seconds, "processor": user + system, "bytes": 1024 * kibibytes,
                "events": int(events[1]) if events else 0}
    return measure


def time_cell(figures: Figures | None) -> str:
    return f"{figures['seconds']:.2f} s ({figures['processor']:.2f})" if figures else "-"


def time_case(title: str, make: Callable[[], None]) -> list[str]:
    make()
    variants = {"scout": timed([SCOUT, EXPERIMENT])}
    if len(os.listdir(EXPERIMENT / "traces")) <= 2 * MAX_PRINTED_RANKS:
        variants["print"] = timed(["otf2-print", "--silent", EXPERIMENT / "traces.otf2"])
    results = medians(variants, 3)
    peer = timed(["mpirun", "-np", "2", PEER_SCOUT, EXPERIMENT / "traces.otf2"])() \
        if PEER_SCOUT and title in PEER_CASES else None
    shutil.rmtree(EXPERIMENT)
    ours, reader = results["scout"], results.get("print")
    return [title, f"{ours['events'] / 1e6:.1f} M", *map(time_cell, (ours, reader, peer)),
            f"{ours['bytes'] / ours['events']:.1f}"]


def main() -> None:
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (MAX_OPEN_FILES, limits[1]))
    cases: dict[str, Callable[[], None]] = {
        "halo 200000, 2 ranks": lambda: on_two_ranks(WORKLOADS / "halo.c", 200_000),
        "the same, clocks corrected": skewed_halo,
        "halo 2000000, 2 ranks": lambda: on_two_ranks(WORKLOADS / "halo.c", 2_000_000),
        "collectives, 2 ranks": lambda: on_two_ranks(PROGRAMS / "collectives.c", 250_000),
        "OpenMP, 2 threads": lambda: measured(PROGRAMS / "teams.c", 300_000, ["gcc", "-fopenmp"], []),
        "mutexes, 2 threads": lambda: measured(PROGRAMS / "locks.c", 1_000_000, ["gcc", "-pthread"], []),
        "16,384 ranks": lambda: many_ranks(1 << 14),
        "65,536 ranks": lambda: many_ranks(1 << 16),
    }
    print_table(f"Full analysis on {len(os.sched_getaffinity(0))} cores with at most {MAX_OPEN_FILES} open files: "
                "elapsed (and processor) time",
                ["", "events", "scout", "otf2-print --silent", "Scalasca", "bytes per event"],
                [time_case(title, make) for title, make in cases.items()])
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
