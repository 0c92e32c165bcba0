"""Runs commands and finds test files."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PARTITUR_BUILD", ROOT / "build"))
PROGRAMS = Path(__file__).parent / "programs"
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


def run(command, status=0, timeout=120, **environment):
    """Runs a list of words, or a text split as a shell would. Checks the exit status unless that is None."""
    words = shlex.split(command) if isinstance(command, str) else [str(word) for word in command]
    result = subprocess.run(
        words, env={**os.environ, **{name: str(value) for name, value in environment.items()}}, timeout=timeout,
        stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="surrogateescape")
    assert status is None or result.returncode == status, f"{shlex.join(words)}\n{result.stdout}{result.stderr}"
    return result


def writable_copy(folder, name):
    shutil.copytree(folder, name, copy_function=shutil.copyfile)
    for inner, _, _ in os.walk(name):
        os.chmod(inner, 0o755)
    return Path(name)
