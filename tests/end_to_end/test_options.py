"""All commands name the option that they refuse."""

import pytest

from harness import run


@pytest.mark.parametrize("command", ["analyze", "report", "run", "scan", "top", "diff", "model"])
@pytest.mark.parametrize("options, message", [
    ("--colour", "unknown option --colour;"), ("-yh", "unknown option -y;"), ("--help=1", "--help takes no value")])
def test_a_refused_option_is_named(command, options, message):
    assert message in run(f"partitur {command} {options} experiment", status=1).stderr


@pytest.mark.parametrize("command, message", [
    ("scout --statistics=no", "--statistics takes no value"), ("scout --verbose -yv", "unknown option -y;"),
    ("scout --threads", "--threads needs a value"), ("scout --threads 4294967297", "expected a number from 1"),
    ("partitur top -fw", "-w needs a value"), ("partitur top --fresh -yf", "unknown option -y;")])
def test_clusters_and_values(command, message):
    assert message in run(command, status=1).stderr
