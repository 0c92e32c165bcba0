"""Traces of real runs: Score-P's beside Scalasca's analyses, public ones, and Partitur's own."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from analysing import Analysis
from harness import PROGRAMS, SHARED, needs_shared, run, writable_copy
from mpi_runs import on, on_each_mpi

UNIT = 0.02  # of the planted waits


def cases(pattern):
    folders = sorted(path.parent for path in SHARED.glob(pattern))
    return pytest.mark.parametrize("case", folders, ids=lambda path: path.name)


def compare(expected, actual, *options):
    run([sys.executable, SHARED / "tools" / "cubex.py", "compare", expected, actual, *options])


@needs_shared
@cases("conformance/*/expected")
def test_agrees_with_scalasca(case):
    folder = writable_copy(case, "run")
    result = Analysis(folder, "--no-time-correct")
    run(["square", folder])
    expected = folder / "expected"
    if case.name == "npb-btmz-2x2":
        with open(expected / "exempt", "a") as exempt:
            exempt.write("^delay_(n21_aggregate|collective)$\tSums of the long-term costs that are exempt above\n")
    for name in "scout.cubex", "trace.cubex":
        if (expected / name).exists():
            compare(expected / name, folder / name)
    if (expected / "trace.stat").exists():
        ours, theirs = ({words[0]: [float(word) for word in words[1:3] + words[4:8]]
                         for words in map(str.split, text.splitlines()[1:]) if words and words[0] != "-"}
                        for text in (result.statistics, (expected / "trace.stat").read_text()))
        for pattern, figures in theirs.items():
            assert ours[pattern] == pytest.approx(figures, abs=2e-7), pattern


@needs_shared
@cases("public/otf2/*/traces.otf2")
def test_public_trace(case):
    folder = writable_copy(case, "run")
    result = Analysis(folder)
    assert result.total("time") > 0 and result.total("critical_path") > 0
    assert bool(result.warnings) == (case.name in ("casita-ompt-nested", "tracer-stencil4d-32"))
    if (case / "profile.cubex").exists():
        compare(case / "profile.cubex", folder / "scout.cubex", "--metrics", "time,visits")
    run(["square", "-C", "full", folder])


def units(result, metric, function):
    """By location, the whole units of a metric below one of main's functions."""
    totals = {}
    for (path, location), value in result[metric].items():
        if f"/main/{function}/" in path:
            totals[location] = totals.get(location, 0) + value
    return {location: round(value / UNIT) for location, value in totals.items() if round(value / UNIT)}


@needs_shared
def test_planted_one_sided_waits():
    result = Analysis(writable_copy(SHARED / "conformance" / "waits-rma-3", "run"))
    assert units(result, "mpi_rma_wait_at_create", "late_create") == {0: 2, 2: 2}
    assert units(result, "mpi_rma_wait_at_fence", "late_fence") == {1: 3, 2: 3}
    assert units(result, "mpi_rma_early_fence", "late_fence") == {1: 3}
    assert units(result, "mpi_rma_sync_late_post", "late_post_early_wait") == {0: 1}
    assert units(result, "mpi_rma_sync_lock_competition", "contended_lock") == {0: 1}
    assert units(result, "mpi_rma_wait_at_free", "late_free") == {1: 2, 2: 2}
    assert units(result, "delay_rma", "late_fence") == {0: 6}


@needs_shared
def test_progress_is_shown_on_a_terminal_only():
    folder = writable_copy(SHARED / "conformance" / "halo-6", "run")
    reader, terminal = pty.openpty()
    subprocess.run(["scout", folder], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = os.read(reader, 1 << 16)
    assert b"Reading events" in shown and b"100%" in shown and shown.endswith(b"\r\033[K")
    assert not run(["scout", folder]).stderr


@on_each_mpi
def test_waits_beyond_scalasca_in_a_measured_run(mpi):
    run(["scorep", f"mpicc.{mpi}", "-O1", "-o", "app", PROGRAMS / "planted_waits.c"])
    run(f"scan -t -e run mpirun.{mpi} -np 2 ./app")
    result = Analysis("run")
    assert not result.warnings
    for function, metric in [("probe", "mpi_probe_wait"), ("matched_probe", "mpi_probe_wait"),
                             ("poll_request", "mpi_polling_wait"), ("poll_probe", "mpi_polling_wait"),
                             ("nonblocking", "mpi_wait_nonblocking"), ("irregular", "mpi_wait_alltoallv"),
                             ("neighbours", "mpi_wait_neighbor"), ("split", "mpi_wait_comm_create"),
                             ("between_groups", "mpi_barrier_wait"), ("fence", "mpi_rma_wait_at_fence"),
                             ("early_wait", "mpi_rma_early_wait")]:
        assert any(f"/{function}/" in path and rank == 0 for path, rank in result[metric]), function
        assert result["critical_path"][f"app/main/{function}/delay", 1] > 0, function


@on("openmpi")
def test_scan_uses_the_launcher_for_a_large_trace_only(mpi):
    run(["scorep", f"mpicc.{mpi}", "-o", "app", PROGRAMS / "planted_waits.c"])
    scan = f"scan -e run %s mpirun.{mpi} -np 2 ./app"
    run(scan % "-t")
    assert "mpirun" not in Path("run/scout.log").read_text()
    with open("run/traces/unused.evt", "w") as padding:
        padding.truncate(1 << 30)
    run(scan % "-a")
    log = Path("run/scout.log").read_text()
    assert f"mpirun.{mpi} -np 2 " in log and log.count("Analysed") == 1
