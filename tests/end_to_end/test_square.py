"""square, on profiles and analyses that Score-P and Scalasca made."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import SHARED, needs_shared, run

pytestmark = needs_shared

CASES = SHARED / "conformance"


def experiment(case, *names):
    Path("run").mkdir()
    for name in names:
        shutil.copyfile(CASES / case / name, Path("run") / Path(name).name)
    return Path("run")


def total(cube, metric):
    return sum(cube.values(metric).values())


@pytest.mark.parametrize("case", ["waits-mpi-4", "npb-btmz-2x2"])
def test_result_is_scalascas(case):
    run(["square", experiment(case, "expected/scout.cubex")])
    expected = CASES / case / "expected/trace.cubex"
    run([sys.executable, SHARED / "tools/cubex.py", "compare", expected, "run/trace.cubex"])


def test_largest_wait_states_come_with_call_paths_and_ranks():
    text = " ".join(run(["square", experiment("waits-mpi-4", "expected/scout.cubex")]).stdout.split())
    assert "0.301 s 6.9% Late Sender (mpi_latesender) at main > chain > MPI_Recv on ranks 1-3;" in text
    assert "Late Receiver (mpi_latereceiver) at main > late_receiver > MPI_Ssend on rank 2 " in text
    assert "main > chain > culprit > work on rank 0 " in text.split("causes")[1]


@pytest.mark.parametrize("case", ["lulesh-8", "npb-btmz-2x2", "waits-pthread", "waits-rma-3"])
def test_parts_of_a_summary_add_up(case):
    assert "Where the time went" in run(["square", "-C", "full", experiment(case, "profile.cubex")]).stdout
    summary = Cubex("run/summary.cubex")
    for whole in ["time", "execution"]:
        parts = [part.findtext("uniq_name") for part in summary.metrics[whole].findall("metric")]
        assert sum(total(summary, part) for part in parts) == pytest.approx(total(summary, whole))
    assert total(summary, "comp") > 0
    if "bytes" in summary.metrics:
        profile = Cubex("run/profile.cubex")
        volumes = ["bytes_sent", "bytes_received", "bytes_put", "bytes_get"]
        assert total(summary, "bytes") == sum(total(profile, volume) for volume in volumes)


def test_counters_are_carried_over():
    shutil.copyfile(SHARED / "public/cubex/pycubexr-kripke/profile.cubex", "profile.cubex")
    run("square profile.cubex")
    before, after = (set(run([sys.executable, SHARED / "tools/cubex.py", "totals", name]).stdout.splitlines())
                     for name in ["profile.cubex", "summary.cubex"])
    counters = {line for line in before if line.startswith("PAPI")}
    assert counters and counters <= after


def test_results_are_made_again_only_when_needed():
    folder = experiment("npb-btmz-2x2", "profile.cubex")
    assert "Wrote" in run("square run").stdout
    assert "Wrote" not in run("square run/").stdout
    assert "Wrote" in run("square -F run").stdout
    assert "Idle threads" not in run("square -n run").stdout
    assert "Idle threads" in run("square run").stdout
    os.utime(folder / "summary.cubex", (0, 0))
    assert "Wrote" in run("square run").stdout
    assert "Wrote" not in run("square run/summary.cubex").stdout


def test_score_files_are_named_after_the_options():
    folder = experiment("lulesh-8", "profile.cubex")
    Path("my.filt").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE main")
    run("square -s run")
    assert (folder / "scorep.score").read_text() == (CASES / "lulesh-8/expected/scorep.score").read_text()
    run("square -s -f my.filt -c 2 -x '-s name' -x -m run")
    expected = run("scorep-score -r -f my.filt -c 2 -s name -m run/profile.cubex").stdout
    assert (folder / "scorep.score_my.filt_ctr2_sortedby_name_mangled").read_text() == expected


def test_a_trace_is_analysed_first():
    folder = experiment("waits-mpi-4", "traces.otf2")
    Path("analyzer").write_text(f"#!/bin/sh\necho got $1\ncp {CASES}/waits-mpi-4/expected/scout.cubex run\n")
    os.chmod("analyzer", 0o755)
    assert "Late Sender" in run("square run", SCAN_TRACE_ANALYZER="./analyzer").stdout
    assert "got run/traces.otf2" in (folder / "scout.log").read_text()


@pytest.mark.parametrize("words, message", [
    ("absent", "No such file"), (".", "holds no profile.cubex"), ("-S mean .", "multi-run"), ("-C all .", "quick"),
    ("-s", "expected one"), ("-x -z .", "'-z'"),
])
def test_bad_input_is_named(words, message):
    assert message in run(f"square {words}", status=1).stderr
