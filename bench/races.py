"""Whole commands beside a peer's: elapsed time, peak memory, and the ratio of the times."""

import contextlib
import os
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from timing import (CUBE, MPI_ON_ONE_MACHINE, OUR_SCOREP, OURS, PEER_SCOREP, SCALASCA, SCOREP, Command, print_table,
                    remove_experiments, run)

PATIENCE = 8.0  # seconds, after which a peer is stopped
MOST_ROUNDS = 41
# Scalasca's scripts call the other peers.
PEERS_FIRST = {"PATH": ":".join([*(str(peer) for peer in (SCALASCA, CUBE, SCOREP) if peer), os.environ["PATH"]])}


@dataclass
class Runner:
    command: Command
    environment: Mapping[str, str] = field(default_factory=dict)
    time_for_rounds: float = 1.0  # a command that takes longer runs once
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    gave_up: bool = False

    def run(self, patience: float) -> None:
        """GNU time stands between, since a child of Python would count Python's memory as its own."""
        remove_experiments()
        with open("errors", "w") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(["/usr/bin/time", "-o", "usage", "-f", "%M", *self.command],
                                       env={**os.environ, **MPI_ON_ONE_MACHINE, **self.environment},
                                       stdout=subprocess.DEVNULL, stderr=errors, start_new_session=True)
            alarm = threading.Timer(patience, self.give_up, [process.pid])
            alarm.start()
            status = process.wait()
            self.times.append(time.perf_counter() - start)
            alarm.cancel()
        if self.gave_up:
            return
        if status:
            sys.exit(f"{' '.join(map(str, self.command))} failed:\n{Path('errors').read_text()}")
        self.peak_bytes = 1024 * int(Path("usage").read_text())

    def give_up(self, group: int) -> None:
        self.gave_up = True
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGTERM)

    def wants_more(self) -> bool:
        return sum(self.times) < self.time_for_rounds and len(self.times) < MOST_ROUNDS


def build_programs(command: Command) -> None:
    """Makes `plain`, `ours`, and `peer` if there is a Score-P."""
    run([*command, "-o", "plain"])
    for name, scorep in ("ours", OUR_SCOREP), ("peer", PEER_SCOREP):
        if scorep:
            run([scorep, *command, "-o", name])


def race(title: str, ours: Runner, peer: Runner | None = None, plain: Runner | None = None) -> list[str]:
    """A row of medians. With `plain`, the times are what the tools add to it."""
    runners = [runner for runner in (plain, peer, ours) if runner]
    while any(runner.wants_more() for runner in runners):
        for runner in filter(Runner.wants_more, runners):
            runner.run(PATIENCE if runner is peer else 20 * PATIENCE)

    def seconds(runner: Runner) -> float:
        return statistics.median(runner.times) - (statistics.median(plain.times) if plain else 0)

    def cells(runner: Runner) -> list[str]:
        duration = f"{1000 * seconds(runner):{'+' * bool(plain)},.1f} ms"
        return [f"> {duration}", "-"] if runner.gave_up else [duration, f"{runner.peak_bytes / 1e6:,.0f} MB"]

    if not peer:
        return [title, *cells(ours), "-", "-", "-"]
    ratio = f"{'< ' * peer.gave_up}{seconds(ours) / seconds(peer):.2f}" if seconds(peer) > 0 else "-"
    return [title, *cells(ours), *cells(peer), ratio]


def race_command(line: str, peer: Path | None = None) -> list[str]:
    """For a command that has the same name and arguments in the peer's directory."""
    tool, *arguments = line.split()
    return race(line, Runner([OURS / tool, *arguments]),
                Runner([peer / tool, *arguments], PEERS_FIRST) if peer else None)


def print_races(title: str, peer: str, rows: Iterable[Sequence[str]]) -> None:
    print_table(title, ["", "Partitur", "memory", peer, "memory", "ratio"], rows)
