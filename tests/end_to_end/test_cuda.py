"""The CUDA adapter under a simulated driver, and `scorep nvcc`. No device is needed; see `make gpu-check` for that."""

import re
import shutil
from pathlib import Path

import pytest

from cubex_reader import Cubex
from devices import SOURCES, commands, launchers, on_device, streams, waits
from harness import BUILD, run
from measuring import TRACING, build, measure, name_filter, visits, write
from trace_reader import Trace

PROGRAM = BUILD / "tests/simulated_cuda"
PRELOADED = {"LD_PRELOAD": BUILD / "lib/libpartitur.so", "SCOREP_CUDA_ENABLE": "yes"}
KERNELS = {"KERNELS/slow(float*)": 1, "KERNELS/quick(float*)": 1}
TRANSFERS = {"KERNELS/MEMORY SET": 1, "KERNELS/COPY DEVICE TO DEVICE": 1, "KERNELS/COPY HOST TO DEVICE": 1}

needs_toolkit = pytest.mark.skipif(not PROGRAM.exists(), reason="built without a CUDA toolkit")


def simulate(scenario="", **environment):
    return measure([PROGRAM, scenario], **{**PRELOADED, **environment})


@needs_toolkit
def test_calls_commands_memory_and_ranges():
    profile, trace = simulate(**TRACING), Trace("experiment")
    assert visits(profile) == {
        **KERNELS, **TRANSFERS, "cudaMalloc": 2, "cudaMallocPitch": 1, "cudaFree": 1, "cudaMemsetAsync": 1,
        "cudaMemcpyPeerAsync": 1, "cudaMemcpy": 1, "step": 1, "step/cudaLaunchKernel": 2, "step/cudaEventRecord": 1,
        "step/cudaEventSynchronize": 1, "finish": 1, "finish/cuStreamSynchronize": 1}
    assert profile.values("time")["KERNELS/slow(float*)"] == pytest.approx(0.003, rel=0.001)
    assert profile.values("bytes_get") == {"KERNELS/COPY HOST TO DEVICE": 4096}
    assert profile.values("bytes_put") == {"KERNELS/COPY DEVICE TO DEVICE": 64}
    assert profile.values("maximum_device_memory_allocated") == {"cudaMalloc": 4096, "cudaMallocPitch": 5120}
    assert profile.values("bytes_leaked") == {"cudaMallocPitch": 1024}

    assert list(streams(trace).values()) == ["CUDA[0:13]", "CUDA[0:14]"]
    assert dict(launchers(trace)) == {
        "MEMORY SET": "cudaMemsetAsync", "COPY DEVICE TO DEVICE": "cudaMemcpyPeerAsync",
        "COPY HOST TO DEVICE": "cudaMemcpy", "slow(float*)": "step/cudaLaunchKernel",
        "quick(float*)": "step/cudaLaunchKernel"}
    assert waits(trace) == [("cudaMemcpy", None, "COPY HOST TO DEVICE"),
                            ("cudaEventSynchronize", "CUDA[0:13]", "slow(float*)"),
                            ("cuStreamSynchronize", "CUDA[0:14]", "quick(float*)")]


@needs_toolkit
def test_features_and_filters():
    assert on_device(simulate(SCOREP_CUDA_ENABLE="kernel,kernel_serial")) == KERNELS
    assert on_device(simulate(SCOREP_CUDA_ENABLE="memcpy")) == TRANSFERS
    assert visits(simulate(SCOREP_CUDA_ENABLE="driver")) == {
        "cuMemAlloc_v2": 1, "step": 1, "step/cuLaunchKernel": 2, "finish": 1, "finish/cuStreamSynchronize": 1}
    assert visits(simulate(SCOREP_CUDA_ENABLE="no")) == {}
    assert visits(simulate(**name_filter("EXCLUDE cu* quick* step"))) == {
        "KERNELS/slow(float*)": 1, **TRANSFERS, "finish": 1}


@needs_toolkit
def test_a_graph_gets_lanes():
    simulate("graph", **TRACING)
    trace = Trace("experiment")
    assert list(streams(trace).values()) == ["CUDA[0:13]", "CUDA[0:13] lane 2", "CUDA[0:13] lane 3"]
    assert launchers(trace) == 3 * [("node", "cudaGraphLaunch")]
    assert waits(trace) == [("cudaStreamSynchronize", None, "node")]


@needs_toolkit
def test_lost_and_odd_records():
    result = run([PROGRAM, "losses"], **PRELOADED, **TRACING, SCOREP_EXPERIMENT_DIRECTORY="experiment")
    # Early versions of CUPTI take the incomplete record for the end of the buffer.
    assert re.search("at least [78] kernels or copies are missing", result.stderr)
    trace = Trace("experiment")
    found = {enter.path: enter for enter, _ in commands(trace)}
    assert found.keys() == {"too_early", "unnamed kernel"} and "Launch" not in found["unnamed kernel"].fields
    assert found["too_early"].time == max(event.time for event in trace.events
                                          if (event.kind, event.path) == ("ENTER", "cudaLaunchKernel"))


@needs_toolkit
def test_many_buffers_keep_their_launch_sites():
    profile = simulate("many", SCOREP_CUDA_ENABLE="yes,kernel_callsite")
    assert on_device(profile) == {"KERNELS/tiny": 140000}
    assert [len(node.findall("parameter")) for node in profile.nodes if profile.names[node] == "tiny"] == [1]


@needs_toolkit
def test_another_tool_keeps_cupti():
    result = run([PROGRAM], **PRELOADED, HAS_OTHER_SUBSCRIBER=1, SCOREP_EXPERIMENT_DIRECTORY="experiment")
    assert "not measured, since CUPTI says CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED" in result.stderr
    assert visits(Cubex("experiment/profile.cubex")) == {"step": 1, "finish": 1}


@needs_toolkit
def test_partitur_run():
    run(["partitur", "run", "-e", "experiment", PROGRAM], SCOREP_CUDA_ENABLE="yes")
    profile = Cubex("experiment/profile.cubex")
    assert on_device(profile) == {**KERNELS, **TRANSFERS}
    assert [count for path, count in visits(profile).items()
            if path.startswith("main/compute/step/") and path.endswith("/cudaLaunchKernel")] == [2]
    assert "pthread_mutex_lock" not in profile.regions


@needs_toolkit
def test_children_run_alone():
    run(["partitur", "run", "-e", "experiment", PROGRAM, "parent"], SCOREP_CUDA_ENABLE="yes")
    assert on_device(Cubex("experiment/profile.cubex")) == {}
    assert [path.name for path in Path().iterdir()] == ["experiment"]


@pytest.mark.skipif(Path("/proc/driver/nvidia").exists() or Path("/dev/dxg").exists(), reason="there may be a device")
def test_without_a_device_the_environment_stays_as_it_is():
    build("gcc", write("app.c", '#include <stdlib.h>\nint main(void) { return !!getenv("CUDA_INJECTION64_PATH"); }'))
    measure()


@needs_toolkit
@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is absent")
def test_nvcc():
    """Without optimisation, which is nvcc's default, NVTX's functions are not inlined."""
    run(["scorep", "--cuda", "nvcc", "-Xcompiler", "-fopenmp", "-c", SOURCES / "ranges.cu"])
    run("scorep-nvcc ranges.o -Xcompiler -fopenmp -o app")
    assert "libpartitur_gomp.so" in run("readelf -d app").stdout
    run("./app", SCOREP_CUDA_ENABLE="yes", SCOREP_EXPERIMENT_DIRECTORY="experiment")
    profile = Cubex("experiment/profile.cubex")
    paths = {path for path in visits(profile) if not re.search("pthread_|/cu(da)?[A-Z]|KERNELS", path)}
    assert paths == {"main", "main/pushed", "main/pushed/launch()", "main/pushed/launch()/kernel()", "main/scoped",
                     "main/scoped/launch()", "main/scoped/launch()/kernel()"}
