"""The manual against the product: the tutorial's commands, the references, and all links."""

import re
from pathlib import Path

import pytest

from harness import ROOT, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
MEASURED = r"[-+]?\d[\d.]*(?: m?s\b|%)|\d+\.\d+"
ATTEMPTS = 3


def tutorial_steps():
    """Each command, with the output that the page shows."""
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    return re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks), re.MULTILINE)


def without_measurements(text):
    return " ".join(re.sub(MEASURED, "#", text).split())


def first_false_claim(folder):
    folder.mkdir()
    for command, shown in tutorial_steps():
        result = run(["sh", "-c", f"cd {folder}; {command} 2>&1"], status=None, DISPLAY="", WAYLAND_DISPLAY="")
        parts = (re.escape(without_measurements(part)) for part in shown.split("..."))
        if result.returncode or not re.fullmatch(".*".join(parts), without_measurements(result.stdout)):
            return f"$ {command}\n{result.stdout}ended with status {result.returncode}; the page shows\n{shown}"
    return None


def test_the_tutorial_does_what_it_shows():
    """On a busy machine, one run's ranks may get such unequal shares of the cores that the findings differ."""
    assert len(tutorial_steps()) > 10
    for attempt in range(ATTEMPTS):
        if not (claim := first_false_claim(Path(str(attempt)))):
            return
    pytest.fail(claim)


def test_the_references_are_in_step():
    run([ROOT / "scripts/update-reference", "--check"])


def test_every_stored_metric_is_defined():
    names = set(re.findall(r' X\(\w+, \w+, \w+, "(\w+)"', (ROOT / "src/analysis/metrics.h").read_text()))
    assert len(names) > 50
    assert names - set(re.findall(r"`(\w+)`", (ROOT / "docs/metrics.md").read_text())) == set()


def test_every_command_explains_itself_and_refuses_what_it_does_not_know():
    commands = re.findall(r"^  (\w+) ", run("partitur --help").stdout, re.MULTILINE)
    assert len(commands) > 20
    for command in commands:
        usage = run(["partitur", command, "--help"]).stdout
        assert usage.startswith("Usage: ") and max(map(len, usage.splitlines())) <= 120
        assert run(["partitur", command, "-h"]).stdout == run(["partitur", "help", command]).stdout == usage
        [complaint] = run(["partitur", command, "--bogus", "x"], status=1).stderr.splitlines()
        assert "-bogus" in complaint and "--help" in complaint


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links_of(page):
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)}


def test_all_links_resolve():
    links = [(page.name, *link) for page in PAGES for link in links_of(page)]
    assert len(links) > 200
    assert [(name, target.name, anchor) for name, target, anchor in links
            if not target.exists() or anchor and anchor not in anchors_of(target)] == []


def test_the_index_has_every_page():
    index = ROOT / "docs/README.md"
    assert set(ROOT.glob("docs/*.md")) - {target for target, _ in links_of(index)} == {index}
