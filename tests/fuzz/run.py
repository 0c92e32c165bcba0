"""Usage: run.py SECONDS [TARGET...]. Runs the fuzzers of build-fuzz side by side, and fails if any finds something."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import seeds

WORK = seeds.ROOT / "build-fuzz"
REGRESSIONS = seeds.ROOT / "tests" / "fuzz" / "regressions"
LONGEST_INPUTS = {"binary": 16384, "commands": 1024, "cubex": 98304, "otf2": 8192, "piece": 32768, "text": 4096}


def start(target: str, seconds: int, scratch: Path) -> "subprocess.Popen[bytes]":
    corpus, findings = WORK / "corpus" / target, WORK / "findings" / target
    seeds.write(target, scratch, corpus, LONGEST_INPUTS[target])
    findings.mkdir(parents=True, exist_ok=True)
    with open(WORK / f"{target}.log", "w") as log:
        return subprocess.Popen(
            [WORK / "tests" / "fuzz" / f"fuzz_{target}", corpus, REGRESSIONS / target,
             f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUTS[target]}", f"-artifact_prefix={findings}/",
             "-timeout=20", "-rss_limit_mb=1500", "-close_fd_mask=3", "-print_final_stats=1"],
            stderr=log, env={**os.environ, "TMPDIR": str(scratch), "UBSAN_OPTIONS": "print_stacktrace=1"})


def finish(target: str, fuzzer: "subprocess.Popen[bytes]") -> bool:
    _, status, usage = os.wait4(fuzzer.pid, 0)
    log = WORK / f"{target}.log"
    if status:
        print(f"{target}: FAILED; see {log}", flush=True)
    else:
        summary = next(line for line in log.read_text(errors="replace").splitlines() if line.startswith("Done "))
        print(f"{target}: no finding. {summary}, {usage.ru_utime + usage.ru_stime:.0f} s of CPU time", flush=True)
    return status == 0


def main(seconds: int, targets: list[str]) -> int:
    # Each execution writes files, which is several times faster in memory.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        seeds.measure(Path(scratch))
        fuzzers = {target: start(target, seconds, Path(scratch)) for target in targets}
        return 0 if all([finish(target, fuzzer) for target, fuzzer in fuzzers.items()]) else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:] or list(LONGEST_INPUTS)))
