"""Builds programs without scorep, and measures them with `partitur run`."""

from pathlib import Path

from cubex_reader import Cubex
from harness import PROGRAMS, run


def build_plainly(compiler, source, *flags, output="app"):
    """`source` is a file in the working folder or in programs/plain."""
    run([*compiler.split(), source if Path(source).exists() else PROGRAMS / "plain" / source, *flags, "-o", output])


def run_as_it_is(command, status=0, **environment):
    """Returns what the command printed, and the profile."""
    result = run(f"partitur run -e experiment {command}", status, **environment)
    assert "warning" not in result.stderr
    return result, Cubex("experiment/profile.cubex")


def attributes(cubex):
    return {attribute.get("key"): attribute.get("value") for attribute in cubex.anchor.findall("attr")}


def calls_of(profile, name, **location):
    """The visits of a region, by the path that leads to it."""
    return {path.removesuffix(f"/{name}"): count for path, count in profile.values("visits", **location).items()
            if path.endswith(f"/{name}")}


def place_of(profile, path):
    (node,) = (node for node in profile.nodes if profile.path(node) == path)
    return node.get("mod"), int(node.get("line"))


def marked_line(source, comment):
    path = PROGRAMS / "plain" / source
    (number,) = (number for number, line in enumerate(path.read_text().splitlines(), 1) if comment in line)
    return str(path), number
