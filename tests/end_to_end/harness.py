"""Runs commands and finds test files."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PARTITUR_BUILD", ROOT / "build"))
PROGRAMS = Path(__file__).parent / "programs"
SHARED = ROOT.parent / "shared"

# For a build that lacks something: tests whose commands match this regular expression are skipped.
UNAVAILABLE = os.environ.get("PARTITUR_UNAVAILABLE")

# For a build for another processor, such as qemu-aarch64.
EMULATOR = os.environ.get("PARTITUR_EMULATOR")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def is_foreign(word):
    path = shutil.which(word)
    if not path:
        return False
    with open(path, "rb") as program, open(sys.executable, "rb") as native:
        header = program.read(20)
        return header.startswith(b"\x7fELF") and header[18:] != native.read(20)[18:]


def emulated(words):
    """PRoot hands the programs that a command starts to the emulator. It would hide the signal that ends a program."""
    if re.match(r"(partitur run|scan|scalasca|mpirun\S*|sh|env) ", " ".join(words)):
        return ["proot", "-q", EMULATOR, *words]
    at = next(i for i, word in enumerate(words) if word != "prlimit" and not word.startswith("--"))
    return [*words[:at], EMULATOR, "-0", words[at], shutil.which(words[at]), *words[at + 1:]] \
        if is_foreign(words[at]) else words


def remove_traces_of_qemu(result):
    """It announces fatal signals. Version 7.2 also aborts where a dying program sends itself its own fault again."""
    if "(cpu == current_cpu)" in result.stderr:
        result.returncode = -signal.SIGSEGV
    noise = re.compile(r"(?m)^(qemu: uncaught .*|\*\*|.*\(cpu == current_cpu\))\n")
    result.stdout, result.stderr = noise.sub("", result.stdout), noise.sub("", result.stderr)


def run(command, status=0, timeout=120, **environment):
    """Runs a list of words, or a text split as a shell would. Checks the exit status unless that is None."""
    words = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
    if UNAVAILABLE and (lacking := re.search(UNAVAILABLE, " ".join(words))):
        pytest.skip(f"not available with this build: {lacking[0].strip()}")
    result = subprocess.run(
        emulated(words) if EMULATOR else words, timeout=timeout,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="surrogateescape")
    if EMULATOR:
        remove_traces_of_qemu(result)
    assert status is None or result.returncode == status, f"{shlex.join(words)}\n{result.stdout}{result.stderr}"
    return result


def writable_copy(folder, name):
    shutil.copytree(folder, name, copy_function=shutil.copyfile)
    for inner, _, _ in os.walk(name):
        os.chmod(inner, 0o755)
    return Path(name)
