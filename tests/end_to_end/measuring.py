"""Builds and measures small programs."""

from pathlib import Path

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


def visits(profile, **location):
    """Without the program's own region."""
    return {path: count for path, count in profile.values("visits", **location).items() if path}


def name_filter(rules):
    text = f"SCOREP_REGION_NAMES_BEGIN {rules} SCOREP_REGION_NAMES_END"
    return {"SCOREP_FILTERING_FILE": write("names.filter", text)}
