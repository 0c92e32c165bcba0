"""OpenCL programs on PoCL."""

import functools
import signal
from pathlib import Path

import pytest

from analysing import Analysis
from cubex_reader import Cubex
from devices import SOURCES, commands, launchers, on_device, streams, waits
from diagnosing import diagnose
from harness import BUILD, run
from measuring import TRACING, measure, visits
from mpi_runs import FOLDER
from plain_runs import calls_of, run_as_it_is
from trace_reader import Trace

pytestmark = pytest.mark.skipif(
    not (BUILD / "lib/libpartitur_opencl.so").exists() or not Path("/etc/OpenCL/vendors/pocl.icd").exists(),
    reason="OpenCL or PoCL is absent")

COMMANDS = {"KERNELS/COPY HOST TO DEVICE": 1, "KERNELS/quick": 4, "KERNELS/slow": 1, "KERNELS/COPY DEVICE TO HOST": 1}


@pytest.fixture(autouse=True)
def only_pocl(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", "pocl.icd")
    monkeypatch.setenv("POCL_CACHE_DIR", str(FOLDER / "pocl"))


@functools.cache
def program(compiler="scorep gcc"):
    path = FOLDER / f"opencl-{abs(hash(compiler))}"
    run([*compiler.split(), "-g", SOURCES / "opencl.c", "-lOpenCL", "-o", path])
    return path


@pytest.mark.parametrize("timer", ["tsc", "clock_gettime"])
def test_commands_with_their_launches_and_waits(timer):
    result = run([program()], SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_TIMER=timer, **TRACING)
    assert result.stderr == ""
    profile, trace = Cubex("experiment/profile.cubex"), Trace("experiment")
    assert on_device(profile) == COMMANDS
    assert visits(profile)["main/use_two_queues/launch/clEnqueueNDRangeKernel"] == 5
    assert profile.values("time")["KERNELS/slow"] == pytest.approx(int(result.stdout) / 1e9, rel=0.01)
    assert profile.values("bytes_get") == {"KERNELS/COPY HOST TO DEVICE": 1024}
    assert profile.values("bytes_put") == {"KERNELS/COPY DEVICE TO HOST": 512}

    assert list(streams(trace).values()) == ["OpenCL[0:0]", "OpenCL[0:1]"]
    assert [(event.kind, event["bytes"]) for event in trace.events if "bytes" in event.fields] == [
        ("RMA_GET", 1024), ("RMA_PUT", 512)]
    assert [(name, call.split("/")[-1]) for name, call in launchers(trace)] == [
        ("COPY HOST TO DEVICE", "clEnqueueWriteBuffer"), *3 * [("quick", "clEnqueueNDRangeKernel")],
        ("slow", "clEnqueueNDRangeKernel"), ("quick", "clEnqueueNDRangeKernel"),
        ("COPY DEVICE TO HOST", "clEnqueueReadBuffer")]
    assert waits(trace) == [("clFinish", "OpenCL[0:0]", "quick"), ("clWaitForEvents", "OpenCL[0:1]", "slow"),
                            ("clEnqueueReadBuffer", "OpenCL[0:1]", "COPY DEVICE TO HOST")]


def test_partitur_run():
    profile = run_as_it_is(program("gcc"))[1]
    assert on_device(profile) == COMMANDS
    assert calls_of(profile, "clWaitForEvents") == {"main/use_two_queues": 1}


def test_features():
    assert not {"clFinish", "KERNELS"} & set(measure([program()], SCOREP_OPENCL_ENABLE="no").regions)
    assert on_device(measure([program()], SCOREP_OPENCL_ENABLE="api")) == {}
    profile = measure([program()], SCOREP_OPENCL_ENABLE="kernel_callsite")
    assert on_device(profile) == {"KERNELS/quick": 4, "KERNELS/slow": 1}
    assert {(found.get("parkey"), found.get("parvalue")) for found in profile.anchor.iter("parameter")} == {
        ("launched by", "launch")}


def test_a_stream_that_outgrows_the_memory_keeps_its_times():
    run([program(), "many"], SCOREP_EXPERIMENT_DIRECTORY="experiment", SCOREP_TOTAL_MEMORY="512K", **TRACING)
    trace = Trace("experiment")
    assert len(launchers(trace)) == 30000
    assert waits(trace) == [("clFinish", "OpenCL[0:0]", "quick")]


def test_a_queue_out_of_order():
    assert on_device(measure([program(), "unordered"], **TRACING)) == {"KERNELS/quick": 100}
    trace = Trace("experiment")
    assert [enter.path for enter, _ in commands(trace)] == 100 * ["quick"]
    assert [event.fields.get("Awaited stream") for event in trace.events if "Awaited launch" in event.fields] == [None]


def test_late_queues_share_a_location():
    profile = measure([program(), "queues"])
    assert on_device(profile) == {"KERNELS/quick": 300}
    assert len(profile.locations) == 1 + 256 + 1


def test_the_end_does_not_wait_for_a_command():
    result = run([program(), "unfinished"], SCOREP_EXPERIMENT_DIRECTORY="experiment")
    assert "1 kernels or copies are missing" in result.stderr
    assert on_device(Cubex("experiment/profile.cubex")) == COMMANDS


def test_a_killed_run_keeps_its_streams():
    run([program(), "killed"], -signal.SIGTERM, SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    run("partitur recover experiment")
    assert on_device(Cubex("experiment/profile.cubex")) == {**COMMANDS, "KERNELS/quick": 5}
    assert len(launchers(Trace("experiment"))) == 8


def test_each_rank_has_its_device():
    profile = measure(["mpirun", "-n", "3", program("scorep mpicc -DUSE_MPI")], **TRACING)
    trace = Trace("experiment")
    groups = trace.definitions["LOCATION_GROUP"].values()
    assert [(group["name"], group["type"], group["creator"]) for group in groups] == [
        *((f"MPI Rank {rank}", "PROCESS", "UNDEFINED") for rank in range(3)),
        *(("OpenCL Context 0", "ACCELERATOR", f"MPI Rank {rank}") for rank in range(3))]
    assert on_device(profile, rank=4) == {"KERNELS/slow": 5, "KERNELS/COPY DEVICE TO HOST": 5}
    assert len(launchers(trace)) == 30
    assert waits(trace) == 15 * [("clEnqueueReadBuffer", "OpenCL[0:0]", "COPY DEVICE TO HOST")]


def test_a_slow_kernel_is_named_as_the_cause_of_waiting():
    run(["partitur", "run", "-e", "experiment", "mpirun", "-n", "3", program("mpicc -DUSE_MPI")])
    analysis = Cubex("experiment/scout.cubex")
    assert analysis.values("delay_n2n")["KERNELS/slow"] > analysis.values("delay_n2n").get("KERNELS/quick", 0)
    assert analysis.values("critical_path")["KERNELS/slow"] > 0


def test_a_slow_kernel_is_the_cause_of_other_ranks_waiting():
    """Rank 1 has it."""
    run(["mpirun", "-n", "3", program("scorep mpicc -DUSE_MPI")], SCOREP_EXPERIMENT_DIRECTORY="experiment", **TRACING)
    result = Analysis("experiment")
    [(kernel, seconds)] = [item for item in result["time"].items() if item[0][0].endswith("KERNELS/slow")]
    assert kernel[1] == (1, 1) and "no launch identifier" not in result.output
    # Rank 1 may be first to the first step.
    assert result["critical_path"][kernel] == pytest.approx(seconds, rel=0.5)
    assert result["delay_n2n"][kernel] > seconds / 2
    # Compiling the kernels can take far longer than running them.
    causes = [one["cause"] for one in diagnose("experiment", "--focus", "MPI_Allreduce")["findings"] if one["cause"]]
    assert (["KERNELS", "slow"], [[1, 1]]) in [(cause["call_path"], cause["ranks"]) for cause in causes]
