"""Other projects' readers find in our files what our own find.

The Cube tools (CUBE_PREFIX), pyCubexR (on PYTHONPATH) and ViTE are used where they are installed.
"""

import csv
import os
import re
import shutil
import xml.etree.ElementTree as ElementTree
from collections import Counter
from pathlib import Path

import otf2
import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run
from measuring import build, measure, write
from trace_reader import Trace

CUBE_DUMP = shutil.which("cube_dump", path=Path(os.environ.get("CUBE_PREFIX", "/nonexistent"), "bin"))

STAGGERED = PROGRAMS / "staggered.c"
TRACED = "scan -t -e experiment mpirun.openmpi"
# The job is ended once both ranks have done their work.
KILLED = "./app hang >>output & until [ $(grep -c came output) = 2 ]; do sleep 0.1; done; sleep 0.2; kill $!; wait"
EXPERIMENTS = {
    "mpi": f"scorep mpicc.openmpi {STAGGERED} -o app && {TRACED} -np 2 ./app",
    "hybrid": f"scorep mpicc.openmpi -fopenmp {STAGGERED} -o app && {TRACED} -np 2 ./app",
    "two-programs": f"scorep mpicc.openmpi {STAGGERED} -o app && cp app other && {TRACED} -np 1 ./app : -np 1 ./other",
    "as-it-is": f"mpicc.openmpi -g -fopenmp {STAGGERED} -o app && "
                "partitur run -e experiment mpirun.openmpi -np 2 ./app",
    "recovered": f"scorep mpicc.openmpi {STAGGERED} -o app && touch output && {{ {TRACED} -np 2 {KILLED}; }}; "
                 "test -e experiment/partial.txt && scout experiment",
}


@pytest.fixture(scope="module", params=EXPERIMENTS)
def experiment(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    run(["env", "-C", folder, "sh", "-c", f"{EXPERIMENTS[request.param]} && square -s experiment"])
    return folder / "experiment"


def profiles_in(experiment):
    return [experiment / f"{name}.cubex" for name in ("profile", "summary", "scout", "trace")]


def stored_values(profile, metric):
    return {(int(node.get("id")), column): value for node, row in profile.stored_rows(metric).items()
            for column, value in enumerate(row) if value}


def test_libotf2_and_its_python_binding(experiment):
    printed = Trace(experiment)
    assert not printed.unmatched_messages()
    visits, messages = Counter(), []
    with otf2.reader.open(str(experiment / "traces.otf2")) as trace:
        for location, event in trace.events:
            if isinstance(event, otf2.events.Enter) and event.region.name.startswith("MPI_"):
                visits[location.group.name, event.region.name] += 1
            elif isinstance(event, otf2.events.MpiSend):
                receiver = event.communicator.location(event.receiver)
                messages.append((location.group.name, receiver.group.name, event.msg_length))
    assert messages == [("MPI Rank 1", "MPI Rank 0", 4)]
    profile, expected = Cubex(experiment / "profile.cubex"), Counter()
    for rank in 0, 1:
        for path, count in profile.values("visits", rank).items():
            if (name := path.rpartition("/")[2]).startswith("MPI_"):
                expected[f"MPI Rank {rank}", name] += count
    assert visits == expected


def test_pycubexr(experiment):
    pycubexr = pytest.importorskip("pycubexr")
    if experiment.parent.name.startswith("two-programs"):
        pytest.skip("pyCubexR takes one root only, and each program is one, as in Score-P")
    for path in profiles_in(experiment):
        profile = Cubex(path)
        with pycubexr.CubexParser(path) as cubex:
            assert len(cubex.get_locations()) == len(profile.locations)
            for name in filter(profile.stored_rows, profile.metrics):
                values = cubex.get_metric_values(cubex.get_metric_by_name(name))
                found = {(node.id, column): value for node in cubex.all_cnodes()
                         for column, value in enumerate(values.cnode_values(node).astype(float)) if value}
                assert found == stored_values(profile, name), (path, name)


def test_the_shortest_and_longest_visits_have_a_row_for_each_path():
    """pyCubexR fails on a missing one, and nothing visits THREADS."""
    build("gcc", write("app.c", """
        #include <pthread.h>
        void *idle(void *unused) { return unused; }
        int main(void) { pthread_t thread; return pthread_create(&thread, 0, idle, 0) || pthread_join(thread, 0); }
        """), "-pthread")
    measure()
    run("square -s experiment")
    for profile in Cubex("experiment/profile.cubex"), Cubex("experiment/summary.cubex"):
        assert "THREADS" in profile.names.values()
        assert len(profile.stored_rows("min_time")) == len(profile.stored_rows("max_time")) == len(profile.nodes)


@pytest.mark.skipif(not CUBE_DUMP, reason="CUBE_PREFIX does not name the Cube tools")
def test_the_cube_library(experiment):
    for path in profiles_in(experiment):
        profile = Cubex(path)
        for kind, mode in ("EXCLUSIVE", "excl"), ("INCLUSIVE", "incl"):
            names = [name for name, metric in profile.metrics.items() if metric.get("type") == kind
                     and not metric.findtext("dtype").startswith(("MIN", "MAX")) and profile.stored_rows(name)]
            if not names:
                continue
            result = run([CUBE_DUMP, "-m", ",".join(names), "-x", "incl", "-z", mode, "-c", "all", "-s", "csv2", path])
            assert not result.stderr
            rows = list(csv.DictReader(result.stdout.splitlines(), skipinitialspace=True))
            for name in names:
                found = {(int(row["Cnode ID"]), int(row["Thread ID"])): float(row[name]) for row in rows
                         if float(row[name])}
                assert found == pytest.approx(stored_values(profile, name), rel=1e-5), (path, name)


@pytest.mark.skipif(not shutil.which("vite", path="/usr/bin"), reason="ViTE is absent")
def test_vite(experiment):
    result = run(["/usr/bin/vite", experiment / "traces.otf2", "-e", "trace.svg"], QT_QPA_PLATFORM="offscreen")
    assert re.search(r"^0 errors and 0 warnings", result.stdout + result.stderr, re.MULTILINE)
    picture = ElementTree.parse("trace.svg")
    heights = {text.text: text.get("y") for text in picture.iterfind(".//{*}text")}
    trace = Trace(experiment)
    assert all(f"{location['name']}_{number}" in heights for number, location in trace.definitions["LOCATION"].items())
    (arrow,) = picture.iterfind(".//{*}line")
    assert (arrow.get("y1"), arrow.get("y2")) == (heights["Master thread_1"], heights["Master thread_0"])
    # Time runs from x = 160 to x = 800.
    (length,) = (float(text.removeprefix("max: ")) for text in heights if text.startswith("max: "))
    clock = trace.definitions["CLOCK_PROPERTIES"][0]
    (sent,) = (event.time - clock["global_offset"] for event in trace.events if event.kind == "MPI_SEND")
    assert (float(arrow.get("x1")) - 160) / 640 * length == pytest.approx(sent / clock["ticks_per_seconds"], rel=0.01)
