"""Builds and runs the programs in programs/mpi, each once in a session, and puts their traces into words."""

import atexit
import functools
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from trace_reader import Trace

SOURCES = PROGRAMS / "mpi"
FOLDER = Path(tempfile.mkdtemp(prefix="mpi-tests-"))
atexit.register(shutil.rmtree, FOLDER)


def on(*libraries):
    return pytest.mark.parametrize("mpi", [
        pytest.param(name, marks=pytest.mark.skipif(not shutil.which(f"mpicc.{name}"), reason=f"{name} is absent"))
        for name in libraries])


on_each_mpi = on("openmpi", "mpich")
on_mpi_4 = on("mpich")

# The events that carry each of the profile's volumes, with the field that holds it.
VOLUMES = {
    "bytes_sent": {"MPI_SEND": "length", "MPI_ISEND": "length", "MPI_COLLECTIVE_END": "sent",
                   "NON_BLOCKING_COLLECTIVE_COMPLETE": "sent"},
    "bytes_received": {"MPI_RECV": "length", "MPI_IRECV": "length", "MPI_COLLECTIVE_END": "received",
                       "NON_BLOCKING_COLLECTIVE_COMPLETE": "received"},
    "bytes_put": {"RMA_PUT": "bytes", "RMA_ATOMIC": "sent"},
    "bytes_get": {"RMA_GET": "bytes", "RMA_ATOMIC": "received"},
    "io_bytes_read": {"READ": "bytes_result"},
    "io_bytes_written": {"WRITE": "bytes_result"},
}
REQUEST_LABELS = ("request", "matching", "matching_id")


@functools.cache
def build(mpi, source, *flags, prefix="scorep", name=None):
    program = Path(tempfile.mkdtemp(dir=FOLDER)) / (name or Path(source).stem)
    compiler = f"mpicc.{mpi}" if source.endswith(".c") else f"mpif90.{mpi}"
    run([*prefix.split(), compiler, "-O1", "-pthread", "-o", program, SOURCES / source, *flags])
    return program


class Measurement:
    def __init__(self, experiment, output=""):
        self.output = output
        self.profile = Cubex(experiment / "profile.cubex")
        self.trace = Trace(experiment) if (experiment / "traces.otf2").exists() else None

    def counts(self, metric, rank=None, thread=None):
        """By call path, below the program's own region."""
        return {path: value for path, value in self.profile.values(metric, rank, thread).items() if path}

    def all_counts(self, but=()):
        return {(metric, location, path): value
                for metric in ("visits", *VOLUMES) for location in self.profile.locations
                for path, value in self.counts(metric, *location).items() if not path.endswith(but)}

    def traced_volumes(self, metric, rank):
        """A non-blocking collective counts where it starts, and all else where its event is."""
        volumes, starts = Counter(), {}
        for event in self.trace.select(rank=rank):
            kind, path = event.kind, event.path
            if kind in ("NON_BLOCKING_COLLECTIVE_REQUEST", "IO_OPERATION_BEGIN"):
                starts[event.fields.get("request") or event["matching_id"]] = event
            elif kind == "NON_BLOCKING_COLLECTIVE_COMPLETE":
                path = starts[event["request"]].path
            elif kind == "IO_OPERATION_COMPLETE":
                kind = starts[event["matching_id"]]["mode"]
            if kind in VOLUMES[metric]:
                volumes[path] += event[VOLUMES[metric][kind]]
        return dict(+volumes)

    def check(self):
        """Every message and collective is matched, and the profile has the visits and bytes of the trace."""
        assert not self.trace.unmatched_messages() and not self.trace.unmatched_collectives()
        for rank in {rank for rank, _ in self.profile.locations}:
            assert self.counts("visits", rank) == self.trace.visits(rank)
            for metric in VOLUMES:
                assert self.counts(metric, rank) == self.traced_volumes(metric, rank), metric
        return self

    def story(self, path, rank=0, without=()):
        """A line for each MPI call below a call path, with its events. Requests are numbered as they appear."""
        calls, latest, requests = [], {}, {}
        for event in self.trace.select(rank=rank, under=path):
            names = event.path.removeprefix(path).split("/")[1:]
            if event.kind == "LEAVE" or not names or not names[-1].startswith("MPI"):
                continue
            if event.kind == "ENTER":
                latest[event.path] = []
                calls.append((re.sub(r"\bMPIX?_", "", "/".join(names)), latest[event.path]))
            else:
                latest[event.path].append(event)
        return [f"{name}: {'; '.join(self.tell(event, requests) for event in events)}" if events else name
                for name, events in calls if not set(name.split("/")) & set(without)]

    def tell(self, event, requests):
        words = [event.kind.removeprefix("MPI_").removeprefix("RMA_").removeprefix("IO_")]
        for label, value in event.fields.items():
            if label in REQUEST_LABELS:
                words.append(f"r{requests.setdefault(value, len(requests) + 1)}")
            elif label == "Offset":
                words.append(f"at {value}")
            elif label == "group":
                words.append(str(self.trace.definitions["GROUP"][value.id]["members"]))
            elif label not in ("window", "handle") and value not in ("", "NONE", "MPI_COMM_WORLD"):
                words.append(str(value))
        return " ".join(words)


def launch(mpi, *arguments, status=0, **settings):
    """Runs mpirun in a folder of its own. Returns that and the output."""
    folder = Path(tempfile.mkdtemp(dir=FOLDER))
    settings = {"SCOREP_EXPERIMENT_DIRECTORY": "experiment", "SCOREP_ENABLE_TRACING": "true",
                "OMPI_MCA_osc": "sm,pt2pt", **settings}
    result = run(["env", "-C", folder, f"mpirun.{mpi}", *arguments], status, timeout=60, **settings)
    assert "partitur" not in result.stderr.lower(), result.stderr
    return folder, result.stdout


@functools.cache
def measure(mpi, source, ranks=2, *arguments, flags=(), status=0, **settings):
    folder, output = launch(mpi, "-np", ranks, build(mpi, source, *flags), *arguments, status=status, **settings)
    return Measurement(folder / "experiment", output)


def lines(text):
    """The lines of an expected story. One that is indented further continues the line before."""
    return [line.strip() for line in text.replace("\n            ", " ").strip().splitlines()]
