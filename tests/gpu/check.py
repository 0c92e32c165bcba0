"""Checks the CUDA adapter on a real device. Needs a build with CUDA support, nvcc and Python's standard library."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PARTITUR_BUILD", ROOT / "build"))
SOURCE = Path(__file__).with_name("check.cu")
sys.path.insert(0, str(ROOT / "tests/end_to_end"))

from cubex_reader import Cubex  # noqa: E402

KERNELS = {"KERNELS/slow(long long)": 10, "KERNELS/quick()": 1000, "KERNELS/in_graph()": 10}
failures = []


def run(*words, **environment):
    result = subprocess.run(words, env={**os.environ, **environment}, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(f"gpu-check: `{' '.join(map(str, words))}` has failed")
    return result.stdout


def check(what, holds, found):
    print(f"{'ok    ' if holds else 'FAILED'}  {what}: {found}")
    if not holds:
        failures.append(what)


def build():
    cache = dict(re.findall(r"^(CUPTI_\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    libraries = Path(cache["CUPTI_LIBRARY"]).parent
    nvcc = ["nvcc", "-O2", "-g", "-arch=native", SOURCE]
    run(*nvcc, "-o", "plain")
    run("./plain", "work")
    run("scorep", *nvcc, "-o", "instrumented")
    run(*nvcc, "-DBARE_CUPTI", f"-I{cache['CUPTI_INCLUDE_DIR']}", f"-L{libraries}", "-lcupti",
        "-Xlinker", f"-rpath,{libraries}", "-o", "bare")


def check_profile(how, experiment, output):
    profile = Cubex(f"{experiment}/profile.cubex")
    visits = profile.values("visits")
    counts = {kernel: visits.get(kernel, 0) for kernel in KERNELS}
    check(f"{how}: kernel counts are exact", counts == KERNELS, counts)
    by_events = float(re.search(r"^[\d.e-]+$", output, re.MULTILINE)[0])
    ratio = profile.values("time").get("KERNELS/slow(long long)", 0) / by_events
    check(f"{how}: kernel times are within 5% of CUDA's events", abs(ratio - 1) <= 0.05, f"{ratio:.4f} times")
    sizes = [sum(profile.values(metric).values()) for metric in ("bytes_get", "bytes_put")]
    check(f"{how}: copies have their sizes", sizes == [1 << 20, 1 << 20], sizes)
    waits = [path for path in visits if re.search("/timed/(.*/)?cudaEventSynchronize$", path)]
    check(f"{how}: the wait is inside the NVTX range", len(waits) == 1, waits)


def check_launch_cost():
    bare, measured = [], []
    for _ in range(3):
        bare.append(float(run("./bare", "launches")))
        measured.append(float(run("./instrumented", "launches", SCOREP_EXPERIMENT_DIRECTORY="launches")))
    check("a launch costs at most 1.2 times what it does under bare CUPTI", min(measured) <= 1.2 * min(bare),
          f"{min(measured) * 1e6:.2f} against {min(bare) * 1e6:.2f} microseconds")


def main():
    if not (BUILD / "lib/libpartitur_cuda.so").exists() or not shutil.which("nvcc"):
        sys.exit("gpu-check: this needs nvcc on PATH, and a Partitur that was built with it")
    os.environ["PATH"] = f"{BUILD / 'bin'}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        build()
        output = run("./instrumented", SCOREP_EXPERIMENT_DIRECTORY="traced", SCOREP_ENABLE_TRACING="true")
        check_profile("scorep nvcc", "traced", output)
        run("scout", "traced/traces.otf2")
        check_profile("partitur run", "unmodified", run("partitur", "run", "-e", "unmodified", "./plain"))
        check_launch_cost()
    sys.exit(f"gpu-check: {len(failures)} checks have failed" if failures else 0)


if __name__ == "__main__":
    main()
