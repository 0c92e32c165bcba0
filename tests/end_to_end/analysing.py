"""Runs scout, and gives its results in a form that is easy to compare."""

from collections import defaultdict
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import run

WAIT_METRICS = """mpi_finalize_wait mpi_latesender mpi_latereceiver mpi_probe_wait mpi_polling_wait mpi_barrier_wait
    mpi_earlyreduce mpi_earlyscan mpi_latebroadcast mpi_wait_nxn mpi_wait_alltoallv mpi_wait_neighbor
    mpi_wait_nonblocking mpi_wait_comm_create mpi_rma_wait_at_create mpi_rma_wait_at_free mpi_rma_early_wait
    mpi_rma_wait_at_fence mpi_rma_sync_late_post mpi_rma_comm_late_post mpi_rma_sync_lock_competition
    mpi_rma_comm_lock_competition mpi_rma_sync_wait_for_progress mpi_rma_comm_wait_for_progress omp_ebarrier_wait
    omp_ibarrier_wait omp_lock_contention_api omp_lock_contention_critical pthread_lock_contention_mutex_lock
    pthread_lock_contention_conditional pthread_join_wait mpi_rma_polling_wait omp_barrier_wait""".split()


class Analysis:
    """Values are keyed by call path and location: a rank, or (rank, thread) for all but a master thread."""

    def __init__(self, experiment, *options, launcher=""):
        self.folder = experiment.write() if hasattr(experiment, "write") else Path(experiment)
        result = run([*launcher.split(), "scout", *options, self.folder])
        self.output, self.warnings = result.stdout, result.stderr
        self.cube = Cubex(self.folder / "scout.cubex")
        statistics = self.folder / "trace.stat"
        self.statistics = statistics.read_text() if statistics.exists() else None

    def path(self, node):
        names = []
        while node is not None:
            names.append(self.cube.names[node])
            node = self.cube.parents.get(node)
        return "/".join(reversed(names))

    def __getitem__(self, metric):
        """The non-zero values, without those of callees."""
        values = defaultdict(float)
        includes_callees = self.cube.metrics[metric].get("type") == "INCLUSIVE"
        for node, row in self.cube.stored_rows(metric).items():
            for (rank, thread), value in zip(self.cube.locations, row):
                location = (rank, thread) if thread else rank
                values[self.path(node), location] += value
                if includes_callees and node in self.cube.parents and self.cube.names[node] != "TASKS":
                    values[self.path(self.cube.parents[node]), location] -= value
        return {key: value for key, value in values.items() if abs(value) > 1e-10}

    def total(self, *metrics):
        return sum(sum(self[metric].values()) for metric in metrics)

    def delay_metrics(self):
        return [name for name in self.cube.metrics if name.startswith("delay_") and "ompidle" not in name]

    def expect(self, **expected):
        """Checks the given metrics, and that there is no other waiting."""
        for metric in {*WAIT_METRICS, *expected}:
            assert self[metric] == pytest.approx(expected.get(metric, {}), abs=1e-9), metric

    def left_out(self):
        """The counts in the warning, by the first words of their line."""
        lines = [line.removeprefix("scout:").strip().rpartition(": ") for line in self.warnings.splitlines()]
        return {" ".join(text.split()[:3]): int(count) for text, _, count in lines if count.isdigit()}

    def everything(self):
        return self.cube.members, self.statistics, self.output, self.warnings
