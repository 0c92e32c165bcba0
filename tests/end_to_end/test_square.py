"""square, on profiles and analyses that Score-P and Scalasca made."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import SHARED, needs_shared, run, writable_copy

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


@pytest.mark.parametrize("case", ["lulesh-8", "npb-btmz-2x2", "waits-pthread", "waits-rma-3"])
def test_parts_of_a_summary_add_up(case):
    assert "Computation" in run(["square", "-C", "full", experiment(case, "profile.cubex")]).stdout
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

    def is_made(arguments):
        return "summary.cubex" in run(f"square {arguments}").stdout

    assert is_made("run")
    assert not is_made("run/")
    assert is_made("-F run")
    assert "Idle threads" not in run("square -n run").stdout
    assert "Idle threads" in run("square run").stdout
    os.utime(folder / "summary.cubex", (0, 0))
    assert is_made("run")
    assert not is_made("run/summary.cubex")


def test_score_files_are_named_after_the_options():
    folder = experiment("lulesh-8", "profile.cubex")
    Path("my.filt").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE main")
    run("square -s run")
    assert (folder / "scorep.score").read_text() == (CASES / "lulesh-8/expected/scorep.score").read_text()
    run("square -s -f my.filt -c 2 -x '-s name' -x -m run")
    expected = run("scorep-score -r -f my.filt -c 2 -s name -m run/profile.cubex").stdout
    assert (folder / "scorep.score_my.filt_ctr2_sortedby_name_mangled").read_text() == expected


def test_a_trace_is_analysed_first():
    folder = writable_copy(CASES / "waits-mpi-4", "run")
    assert "Late Sender" in run("square run").stdout
    assert all((folder / name).exists() for name in ["scout.cubex", "trace.cubex", "trace.stat", "report.html"])


def test_scalascas_analysis_is_kept_and_the_findings_are_ours():
    folder = writable_copy(CASES / "waits-hybrid-2x3", "run")
    theirs = (folder / "expected/scout.cubex").read_bytes()
    (folder / "scout.cubex").write_bytes(theirs)
    assert "hold the lock" in run("square run").stdout
    assert (folder / "scout.cubex").read_bytes() == theirs
    assert "delay_lock" not in Cubex("run/trace.cubex").metrics


def test_an_analysis_of_another_trace_is_not_reported():
    run(["square", writable_copy(CASES / "waits-rma-3", "other")])
    folder = writable_copy(CASES / "waits-mpi-4", "run")
    os.rename("other/scout.cubex", folder / "scout.cubex")
    os.utime(folder / "scout.cubex", (0, 0))
    text = run("square run").stdout
    assert "on 4 ranks" in text and "Late Sender" in text


def test_the_page_replaces_no_measurement_and_no_pipe():
    folder = experiment("npb-cg-4", "profile.cubex")
    before = (folder / "profile.cubex").read_bytes()
    os.mkfifo("pipe")
    assert "part of a measurement" in run("square -o run/profile.cubex run", status=1).stderr
    assert "not a regular file" in run("square -o pipe run", status=1).stderr
    assert (folder / "profile.cubex").read_bytes() == before and Path("pipe").is_fifo()


def test_a_page_can_be_declined():
    folder = experiment("npb-cg-4", "profile.cubex")
    assert "Wrote" not in run("square -o /dev/null run").stdout
    assert os.listdir(folder) == ["profile.cubex"] and Path("/dev/null").is_char_device()


def test_a_page_elsewhere_leaves_the_experiment_alone():
    folder = writable_copy(CASES / "waits-mpi-4", "run")
    before = sorted(folder.rglob("*"))
    Path("scratch").mkdir()
    assert run("partitur report -o page.html run/traces.otf2", TMPDIR="scratch").stdout.endswith("Wrote page.html\n")
    assert sorted(folder.rglob("*")) == before and not os.listdir("scratch") and Path("page.html").exists()


@pytest.mark.parametrize("command, display, opens", [
    ("square", ":0", True), ("square", "", False), ("square -s", ":0", False), ("partitur report", ":0", False)])
def test_only_square_opens_the_page_and_only_on_a_display(command, display, opens):
    folder = experiment("npb-cg-4", "profile.cubex")
    Path("xdg-open").write_text('#!/bin/sh\necho "$1" >&3\n')
    os.chmod("xdg-open", 0o755)
    opened = run(["sh", "-c", f"{command} run 3>&1 >/dev/null"], DISPLAY=display, PATH=f".:{os.environ['PATH']}")
    assert opened.stdout == (f"{(folder / 'report.html').resolve()}\n" if opens else "")
    assert (folder / "report.html").exists() == ("-s" not in command)


@pytest.mark.parametrize("words, message", [
    ("absent", "No such file"), (".", "holds no profile.cubex"), ("-S mean .", "multi-run"), ("-C all .", "quick"),
    ("-s", "expected one"), ("-x -z .", "'-z'"), ("--from 2 --to 1 .", "later than"), ("--to x .", "seconds"),
    ("--focus", "needs a value"), ("--colour .", "unknown option --colour"),
])
def test_bad_input_is_named(words, message):
    assert message in run(f"square {words}", status=1).stderr


def test_a_wrong_tmpdir_is_named():
    command = ["square", "-o", "page.html", experiment("waits-mpi-4", "expected/scout.cubex")]
    assert "temporary folder in /nowhere" in run(command, status=1, TMPDIR="/nowhere").stderr
