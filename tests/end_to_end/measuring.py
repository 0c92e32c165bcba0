"""Builds and measures small programs."""

from pathlib import Path

import pytest

from cubex_reader import Cubex
from harness import PROGRAMS, run

TRACING = {"SCOREP_ENABLE_TRACING": "true"}


def write(name, text):
    Path(name).write_text(text)
    return name


def build(compiler, source, *flags, output="app"):
    """`source` is a file in the working folder or in programs/."""
    path = source if Path(source).exists() else PROGRAMS / source
    run(["scorep", *compiler.split(), path, *flags, "-o", output])


def measure(command="./app", status=0, **environment):
    """Runs it into the folder `experiment`, and checks that nothing is reported."""
    assert run(command, status, SCOREP_EXPERIMENT_DIRECTORY="experiment", **environment).stderr == ""
    return Cubex("experiment/profile.cubex")


def run_on_small_disk(size, command, **environment):
    """Runs a program of the working folder on a file system of that size, and fetches `experiment` from there."""
    Path("small").mkdir()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if run([*mounted, "mount -t tmpfs none small"], status=None).returncode:
        pytest.skip("no small file system can be mounted")
    script = f"mount -t tmpfs -o size={size} none small && cd small && ../{command} && cp -r experiment .."
    return run([*mounted, script], **environment)


def visits(profile, **location):
    """Without the program's own region."""
    return {path: count for path, count in profile.values("visits", **location).items() if path}


def name_filter(rules):
    text = f"SCOREP_REGION_NAMES_BEGIN {rules} SCOREP_REGION_NAMES_END"
    return {"SCOREP_FILTERING_FILE": write("names.filter", text)}
