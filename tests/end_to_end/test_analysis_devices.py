"""Waiting between hosts and devices, its causes and its findings: exact values on written traces, and Score-P's."""

import random
import shutil
from pathlib import Path

import pytest

from analysing import Analysis
from charts import check_totals, whole_run
from device_programs import LATENCY, LAUNCH_TIME, Job, random_job
from diagnosing import diagnose, efficiencies
from exploring import write_page
from harness import SHARED, needs_shared, run
from thread_programs import add_busy_thread
from trace_writer import CUDA, WrittenTrace

STYLES = ["identifiers", "references", "bare"]
SYNC, IDLE = "main/cudaDeviceSynchronize", "DEVICE IDLE"


def near(value):
    return pytest.approx(value, abs=1e-6)


def slow_kernel(style="identifiers", extra=2, extra_on_host=0):
    """Rank 1 is late, although all ranks spend most of their time in another kernel."""
    job = Job(3, style=style)
    for _ in range(2):
        for index, rank in enumerate(job.ranks):
            rank.work("prepare", 0.01 + extra_on_host * (index == 1))
            rank.launch("cu_kernel_even", 5)
            rank.launch("cu_kernel_slow", 1 + extra * (index == 1))
            rank.synchronise()
        job.reduce()
    return job.finish()


@pytest.mark.parametrize("style", STYLES)
def test_a_wait_in_mpi_is_traced_to_a_kernel_on_another_rank(style):
    result = Analysis(slow_kernel(style))
    result.expect(
        mpi_wait_nxn={("main/MPI_Allreduce", 0): 4, ("main/MPI_Allreduce", 2): 4},
        device_kernel_wait={(SYNC, 0): 12, (SYNC, 1): 16, (SYNC, 2): 12},
        device_late_launch={(IDLE, (0, 1)): 2.01, (IDLE, (1, 1)): 0.01, (IDLE, (2, 1)): 2.01},
        delay_n2n={("cu_kernel_slow", (1, 1)): 8}, delay_n2n_longterm={},
        critical_path={("main/prepare", 1): 0.02, (IDLE, (1, 1)): 2 * LATENCY, ("cu_kernel_even", (1, 1)): 10,
                       ("cu_kernel_slow", (1, 1)): 6})
    assert result["delay_latelaunch_longterm"]["cu_kernel_slow", (1, 1)] == near(4)
    assert (IDLE, (1, 1)) not in result["time"]
    assert ("12 from stream order and 0 from time" in result.output) == (style != "identifiers")


def test_even_kernels_are_not_blamed_for_a_late_host():
    assert Analysis(slow_kernel(extra=0, extra_on_host=1))["delay_n2n"] == near({("main/prepare", 1): 4})


@pytest.mark.parametrize("style", STYLES)
def test_a_wait_is_divided_among_the_commands_that_run_in_it(style):
    job = Job(1, style=style)
    [rank] = job.ranks
    rank.launch("cu_kernel", 3)
    rank.work("overlapped", 1 + LAUNCH_TIME)
    rank.copy(0.5)
    rank.work("late", 4)
    rank.copy(0.25)
    site, stream = ("main/cudaMemcpy", 0), (0, 1)
    Analysis(job.finish()).expect(
        device_wait={site: 2.75 + LATENCY}, device_kernel_wait={site: 2}, device_copy_wait={site: 0.75},
        delay_device={("cu_kernel", stream): 2, ("COPY", stream): 0.75, (IDLE, stream): LATENCY},
        device_late_launch={(IDLE, stream): 4}, delay_latelaunch={("main/late", 0): 4},
        critical_path={("cu_kernel", stream): 3, ("COPY", stream): 0.75, (IDLE, stream): 2 * LATENCY,
                       ("main/late", 0): 4})


@pytest.mark.parametrize("style", STYLES[:2])
def test_streams_overlap_and_are_awaited_one_by_one(style):
    job = Job(1, 2, style)
    [rank] = job.ranks
    rank.launch("cu_kernel", 2, 0)
    rank.launch("COPY", 3, 1)
    rank.synchronise(1)
    Analysis(job.finish()).expect(
        device_kernel_wait={}, device_copy_wait={("main/cudaStreamSynchronize", 0): 3},
        device_overlap={("COPY", (0, 2)): 2 - LAUNCH_TIME},
        device_busy={("cu_kernel", (0, 1)): 2, ("COPY", (0, 2)): 1 + LAUNCH_TIME})


def test_the_path_follows_a_stream_that_waits_for_another():
    job = Job(1, 2)
    [rank] = job.ranks
    rank.launch("cu_kernel_first", 2, 0)
    rank.launch("cu_kernel_second", 1, 1, not_before=rank.ends[0] + 0.001)
    rank.synchronise(1)
    result = Analysis(job.finish())
    assert result["device_stream_wait"] == near({(IDLE, (0, 2)): 2 + LATENCY - LAUNCH_TIME})
    assert result["critical_path"]["cu_kernel_first", (0, 1)] == near(2)
    assert result["delay_device"]["cu_kernel_first", (0, 1)] == near(2)


def test_score_p_s_copies_nested_calls_and_idle_regions():
    trace = WrittenTrace(1)
    host, stream = trace.ranks[0], trace.add_stream(0, "CUDA[0:7]")
    window = trace.window(trace.team([host, stream], CUDA))
    with host.region("main", 0, 10):
        with host.region("cudaLaunchKernel", 1, 2):
            host.call("cuLaunchKernel", 1.5, 2)
        with host.region("cudaMemcpy", 3, 8):
            host.call("cudaSynchronize", 3, 6)
    stream.call("COMPUTE IDLE", 0, 2)
    stream.call("cu_kernel", 2, 6)
    stream.event(6.5, "put", window, 0, 4096, 42)
    stream.event(7.5, "access_complete", window, 42)
    result = Analysis(trace)
    copy = "COPY FROM DEVICE", (0, 1)
    result.expect(device_kernel_wait={("main/cudaMemcpy/cudaSynchronize", 0): 3},
                  device_copy_wait={("main/cudaMemcpy", 0): 1}, bytes_put={copy: 4096},
                  device_busy={("cu_kernel", (0, 1)): 4, copy: 1})
    assert result.total("critical_path") == near(10) and "2 from stream order" in result.output


def test_device_calls_inside_mpi_leave_its_waiting_alone():
    job = Job(2)
    receiver, sender = job.ranks
    with receiver.host.region("MPI_Recv", 0, 5):
        receiver.host.call("cuMemcpyAsync", 4.5, 4.75)
        receiver.host.event(5, "recv", 1, 0, 0, 8)
    sender.host.send(4, 5, 0)
    receiver.now = sender.now = 5
    Analysis(job.finish()).expect(mpi_latesender={("main/MPI_Recv", 0): 4})


def test_a_trace_without_streams_has_no_device_metrics():
    assert not [name for name in Analysis(Job(2, 0).finish()).cube.metrics if "device" in name or "launch" in name]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(4))
def test_random_jobs_add_up(seed, style):
    job = random_job(seed, style)
    result = Analysis(job.trace)
    assert "Clocks" not in result.output and result.warnings == ""
    assert result.total("critical_path") == near(job.seconds)
    assert result.total("delay_device") == near(result.total("device_wait"))
    assert result.total("delay_n2n", "delay_n2n_longterm") == near(result.total("mpi_wait_nxn"))


@pytest.mark.parametrize("offset", [0, -0.3, 0.3])
def test_any_number_of_threads_and_processes_agree(offset):
    folder = random_job(11, "identifiers", offset).trace.write()
    alone = Analysis(folder, "--threads", "1")
    assert ("and 0 violations remain" in alone.output) == (offset != 0)
    assert Analysis(folder, "--threads", "4").everything() == alone.everything()
    assert Analysis(folder, launcher="mpirun -np 3").everything() == alone.everything()


def test_a_cut_stream_is_analysed_up_to_the_cut():
    folder = slow_kernel().write()
    events = folder / f"traces/{1 << 32 | 1}.evt"
    events.write_bytes(events.read_bytes()[:-12])
    result = Analysis(folder)
    assert result.left_out()["locations whose events"] == 1
    assert result["delay_n2n"]["cu_kernel_slow", (1, 1)] == near(4)


@pytest.mark.parametrize("seed", range(12))
def test_lost_and_repeated_events_leave_a_sound_result(seed):
    chance = random.Random(seed)
    trace = random_job(seed, STYLES[seed % 3], chance.choice([0, -0.3, 0.3])).trace
    for location in trace.locations:
        location.records = [one for one in location.records for _ in range(chance.choices([0, 1, 2], [1, 30, 1])[0])]
    result = Analysis(trace)
    assert 0 < result.total("device_kernel_wait", "device_copy_wait") <= result.total("device_wait") + 1e-9
    assert 0 < diagnose("experiment")["devices"]["utilisation"] <= 1


def test_the_finding_names_the_kernel_and_stream_time_is_in_no_share():
    diagnosis = diagnose(slow_kernel())
    [finding] = diagnosis["findings"]
    assert (finding["cause"]["call_path"], finding["cause"]["ranks"]) == (["cu_kernel_slow"], [[1, 1]])
    assert finding["text"]["cause"] == "The device of rank 1 is late from cu_kernel_slow."
    assert (finding["seconds"], finding["saving"], finding["saving_if_removed"]) == near((8, 8 / 3, 4))
    assert diagnosis["time"]["seconds"] == near(3 * 16.06) and diagnosis["run"]["threads"] == 3
    assert efficiencies(diagnosis)["load_balance"] == near((16.06 - 8 / 3) / 16.06)
    devices = diagnosis["devices"]
    assert (devices["count"], devices["kernel_seconds"], devices["most_utilisation"]) == near((3, 40, 16 / 16.06))
    assert [(one["call_path"], one["visits"], round(one["critical"])) for one in devices["kernels"]] == \
        [(["cu_kernel_even"], 6, 10), (["cu_kernel_slow"], 6, 6)]
    text = run("partitur report experiment").stdout
    assert "3 devices with 3 streams, busy 83.0% of the run" in text
    assert "CUDA[0:0] of rank 1: 4 kernels in 16.0 s" in text


def test_a_slow_kernel_and_a_slow_start_are_two_causes():
    job = Job(2)
    job.ranks[0].host.records.clear()
    job.ranks[0].host.event(0, "program_begin", job.trace.string("app"), 0)
    job.ranks[0].host.enter(0, "main")
    job.ranks[1].launch("cu_kernel", 3, not_before=2)
    job.ranks[1].synchronise()
    job.reduce()
    findings = diagnose(job.finish())["findings"]
    assert [one["cause"]["call_path"] for one in findings if one["kind"] == "mpi_wait_nxn"] == \
        [["KERNELS", "cu_kernel"], ["KERNELS", IDLE]]


def test_a_kernel_that_one_rank_runs_can_be_shared_with_the_others():
    job = Job(3)
    for _ in range(4):
        for index, rank in enumerate(job.ranks):
            rank.launch("cu_kernel_even", 1)
            if index == 1:
                rank.launch("cu_kernel_alone", 3)
            rank.synchronise()
        job.reduce()
    [finding] = diagnose(job.finish())["findings"]
    assert (finding["saving"], finding["saving_if_removed"]) == near((4 * 2, 4 * 3))


def test_a_device_that_starts_late_is_not_told_to_share():
    job = Job(2)
    for _ in range(4):
        for index, rank in enumerate(job.ranks):
            rank.launch("cu_kernel", 1, not_before=rank.now + 2 * index)
            rank.synchronise()
        job.reduce()
    [finding] = (one for one in diagnose(job.finish())["findings"] if one["kind"] == "mpi_wait_nxn")
    assert finding["text"]["cause"] == "The device of rank 1 has work queued meanwhile, and has not started it."
    assert finding["text"]["advice"].startswith("Synchronise less often")
    assert finding["saving"] == pytest.approx(4 * 2, abs=0.1)


def test_the_page_shows_devices_streams_and_kernels(browser):
    diagnose(slow_kernel())
    browser.open(Path("page.html").resolve())
    assert browser.texts("#devices p") == ["3 devices with 3 streams, busy 83.0% of the run."]
    assert browser.texts("#streams .wide") == [f"CUDA[0:0] of rank {rank}" for rank in (1, 0, 2)]
    assert browser.texts("#kernels .wide") == ["cu_kernel_even", "cu_kernel_slow"]


def test_the_timeline_of_a_large_trace_leaves_the_gaps_of_streams_empty(browser):
    job = random_job(1, "identifiers")
    add_busy_thread(job.trace, 1, 2)
    experiment = job.trace.write()
    browser.open(write_page(experiment), "view=timeline")
    check_totals(whole_run(browser), Analysis(experiment), 2e-3)


def test_a_run_that_keeps_its_devices_busy_is_healthy():
    diagnosis = diagnose(slow_kernel(extra=0))
    assert diagnosis["is_healthy"] and "longest for cu_kernel_even" in diagnosis["verdict"]


def taking_turns(overlaps):
    job = Job(1)
    [rank] = job.ranks
    for _ in range(10):
        if not overlaps:
            rank.work("assemble", 2)
        rank.launch("cu_kernel", 1)
        if overlaps:
            rank.work("assemble", 2)
        rank.synchronise()
    job.finish()
    return job


def test_the_saving_of_overlap_is_that_of_the_real_fix():
    before, after = taking_turns(False), taking_turns(True)
    [finding] = diagnose(before.trace)["findings"]
    assert (finding["kind"], finding["cause"]["call_path"]) == ("device_late_launch", ["main", "assemble"])
    assert finding["saving"] == pytest.approx(before.seconds - after.seconds, rel=0.11)
    assert diagnose(after.trace)["is_healthy"]


def test_copies_that_the_host_waits_for_are_a_finding():
    job = Job(1)
    job.ranks[0].copy(3)
    job.ranks[0].launch("cu_kernel", 4)
    job.ranks[0].synchronise()
    [finding] = diagnose(job.finish())["findings"]
    assert finding["kind"] == "device_copy_wait" and (finding["seconds"], finding["saving"]) == near((3, 3))


@needs_shared
@pytest.mark.parametrize("name, kernel", [
    ("casita-cloverleaf-openacc", "calc_dt_kernel_100_gpu"), ("casita-cuda-simple", "_Z11copy_kernelPfPKfii"),
    ("casita-jacobi-cuda-cpu015", "copy_kernel"), ("casita-opencl", "$rot13"),
    ("mi300-hip-metrics", "heavy_kernel(float*, float const*)")])
def test_score_p_s_traces_have_kernels_on_the_critical_path(name, kernel):
    shutil.copytree(SHARED / "public/otf2" / name, "experiment", copy_function=shutil.copyfile)
    run("chmod -R u+w experiment")
    result = Analysis("experiment")
    assert "have no launch identifier" in result.output and result.total("device_kernel_wait") > 0
    assert any(path.endswith(kernel) for path, _ in result["critical_path"])
    assert any("inferred" in note for note in diagnose("experiment")["notes"])
