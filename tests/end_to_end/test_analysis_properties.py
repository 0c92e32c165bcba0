"""Seeded random programs: against a simple reference, against invariants, and on any number of processes."""

import os
import re
from collections import Counter

import pytest

from analysing import WAIT_METRICS, Analysis
from harness import run
from mpi_runs import on_each_mpi
from random_programs import random_program
from reference_analysis import Reference
from trace_writer import TICKS_PER_SECOND, WrittenTrace

CAUSED_WAITS = [metric for metric in WAIT_METRICS if metric != "mpi_finalize_wait"]


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_the_reference(seed):
    program = random_program(seed, size=2 + seed % 7, step_count=400 if seed % 10 == 9 else 60)
    result, reference = Analysis(program.trace), Reference(program).values
    compared = [name for name in result.cube.metrics if re.match("delay|critical_path$|mpi_wait_(ind|prop)", name)]
    for metric in WAIT_METRICS + compared:
        expected = {key: value for key, value in reference[metric].items() if value > 1e-10}
        assert result[metric] == pytest.approx(expected, abs=1e-8), metric
    assert "Clocks" not in result.output and not result.warnings


def assert_waiting_fits_into_time(result):
    waiting, time = Counter(), result["time"]
    for metric in WAIT_METRICS:
        waiting.update(result[metric])
    assert all(0 < value <= time[key] + 1e-9 for key, value in waiting.items())
    assert all(value > 0 for value in time.values())


@pytest.mark.parametrize("seed", range(20))
def test_invariants_with_threads(seed):
    program = random_program(seed, size=2 + seed % 4, with_threads=True)
    result = Analysis(program.trace)
    assert_waiting_fits_into_time(result)
    # A message is charged no more than its interval holds, and intervals open a little apart.
    assert 0.97 <= result.total(*result.delay_metrics()) / result.total(*CAUSED_WAITS) <= 1 + 1e-9
    end = max(visits[-1].enter for visits in program.visits)
    assert any(result.total("critical_path") == pytest.approx((end - visits[0].enter) / TICKS_PER_SECOND, abs=1e-9)
               for visits in program.visits)
    assert result.total("critical_path_activities", "non_critical_path_activities", *WAIT_METRICS) == \
        pytest.approx(result.total("time"))


@pytest.mark.parametrize("seed", range(20))
def test_no_violation_remains_after_correction(seed):
    trace = random_program(seed, 2 + seed % 5, 150, skew=(0.05, 0.5, 5)[seed % 3], with_threads=seed % 2).trace
    found = re.search(r"(\d+) clock violations were not corrected", Analysis(trace, "--no-time-correct").output)
    result = Analysis(trace)
    assert bool(found) == ("Clocks" in result.output) and (found or seed % 3 == 0)
    assert not found or re.search(f"{found[1]} clock violations; .* and 0 violations remain", result.output)
    assert_waiting_fits_into_time(result)


def damaged_random_trace():
    folder = random_program(1, size=9, step_count=1500, skew=0.3, with_threads=True).trace.write()
    os.truncate(folder / "traces/4.evt", os.path.getsize(folder / "traces/4.evt") * 9 // 10)
    return folder


def chasing_clocks():
    """Each rank's clock in turn runs slow, so that corrections pass back and forth all the way."""
    trace = WrittenTrace(2)
    now = [0.0, 0.0]
    for step in range(200):
        sender, receiver = trace.ranks[step % 2], trace.ranks[1 - step % 2]
        sender.send(now[sender.rank] + 2, now[sender.rank] + 3, receiver.rank)
        receiver.recv(now[receiver.rank], now[receiver.rank] + 1, sender.rank)
        now[sender.rank] += 3
        now[receiver.rank] += 1
    return trace.write()


@on_each_mpi
@pytest.mark.parametrize("make, options", [(damaged_random_trace, []), (damaged_random_trace, ["--no-time-correct"]),
                                           (chasing_clocks, [])])
def test_results_do_not_depend_on_threads_or_processes(mpi, make, options):
    folder = make()
    alone = Analysis(folder, "--threads=1", *options)
    assert "Clocks" in alone.output
    assert Analysis(folder, "--threads=2", *options).everything() == alone.everything()
    for count in (2, 3, 7) if mpi == "openmpi" else (2,):
        (folder / "scout.cubex").unlink()
        assert Analysis(folder, *options, launcher=f"mpirun.{mpi} -np {count}").everything() == alone.everything()


@on_each_mpi
def test_a_failure_under_a_launcher_is_reported_once(mpi):
    result = run(f"mpirun.{mpi} -np 2 scout nothing", status=1)
    assert result.stderr.count("cannot read nothing") == 1


def test_processes_that_cannot_talk_leave_the_work_to_the_first():
    folder = chasing_clocks()
    assert not run(["scout", folder], SLURM_STEP_NUM_TASKS=2, SLURM_PROCID=1).stdout
    assert not (folder / "scout.cubex").exists()
    assert "works alone" in run(["scout", folder], SLURM_STEP_NUM_TASKS=2, SLURM_PROCID=0).stderr
    assert (folder / "scout.cubex").exists()
