"""scorep-score and filters, on profiles that Score-P measured."""

import gzip
import io
import re
import tarfile
from pathlib import Path

import pytest

from harness import SHARED, needs_shared, run

pytestmark = needs_shared

CASES = sorted(path.parent.name for path in SHARED.glob("conformance/*/profile.cubex"))
LULESH = SHARED / "conformance/lulesh-8/profile.cubex"
BTMZ = SHARED / "conformance/npb-btmz-2x2/profile.cubex"


def score(*words, status=0):
    return run(["scorep-score", *words], status=status)


def region_rows(text):
    """(mark, type, max_buf, visits, name) for each line of the last table."""
    lines = text.split("\nWrote")[0].strip("\n").split("\n\n")[-1].splitlines()
    return [(line[1], kind, int(size.replace(",", "")), int(visits.replace(",", "")), name)
            for line in lines for kind, size, visits, _, _, _, name in [line[3:].split(None, 6)]]


def removed(filter_path, profile):
    return {row[4] for row in region_rows(score("-r", "-f", filter_path, profile).stdout) if row[0] == "+"}


def write_filter(rules):
    Path("test.filter").write_text(f"SCOREP_REGION_NAMES_BEGIN\n{rules}\nSCOREP_REGION_NAMES_END\n")
    return "test.filter"


def edited_copy(profile, edit):
    """A copy of the profile whose members have passed through edit(name, contents)."""
    with tarfile.open(profile, ignore_zeros=True) as source, tarfile.open("edited.cubex", "w") as target:
        for member in source:
            contents = edit(member.name, source.extractfile(member).read())
            member.size = len(contents)
            target.addfile(member, io.BytesIO(contents))
    return "edited.cubex"


@pytest.mark.parametrize("case", CASES)
def test_listing_is_score_ps(case):
    folder = SHARED / "conformance" / case
    assert score("-r", folder / "profile.cubex").stdout == (folder / "expected/scorep.score").read_text()


def test_filter_moves_bytes_to_flt_and_unmatched_rules_are_named():
    result = score("-r", "-f", write_filter("EXCLUDE CalcKinematicsForElems\nMPI_* typo"), LULESH)
    assert re.search(r"^ \*       ALL     36,919  5,385 .* ALL-FLT$", result.stdout, re.M)
    assert re.search(r"^ \+       FLT        260     80 .* FLT$", result.stdout, re.M)
    assert result.stderr.splitlines() == ["scorep-score: test.filter:3: 'MPI_*' matched nothing",
                                          "scorep-score: test.filter:3: 'typo' matched nothing"]


def test_counters_sorting_and_mangled_names():
    rows = region_rows(score("-r", "-c", "2", "-s", "visits", "-m", LULESH).stdout)
    assert [row[3] for row in rows] == sorted((row[3] for row in rows), reverse=True)
    assert (" ", "USR", 26 + 9 + 2 * (5 + 10 * 2), 8, "_ZN6Domain9BuildMeshEiii") in rows
    names = [row[4] for row in region_rows(score("-r", "-s", "name", LULESH).stdout)]
    assert names == sorted(names)


@pytest.mark.parametrize("profile", [LULESH, BTMZ, SHARED / "public/cubex/pycubexr-kripke/profile.cubex"])
def test_maximal_filter_removes_all_user_regions(profile):
    rows = region_rows(score("-r", "-g", "all", profile).stdout)
    assert removed("max_scorep.filter", profile) == {row[4] for row in rows if row[1] in ("USR", "COM")}


def test_proposed_filter_removes_what_it_lists_and_keeps_the_earlier_file():
    score("-g", "bufferpercent=0,timepervisit=1e9,visits=80,type=both", LULESH)
    first = Path("initial_scorep.filter").read_text()
    expected = {row[4] for row in region_rows(score("-r", LULESH).stdout) if row[1] in ("USR", "COM") and row[3] >= 80}
    assert set(re.findall(r"# name='(.*)'", first)) == removed("initial_scorep.filter", LULESH) == expected
    score("-f", "initial_scorep.filter", "-g", "bufferpercent=100", LULESH)
    assert Path("initial_scorep.filter.1").read_text() == first
    assert removed("initial_scorep.filter", LULESH) == expected


def test_unusual_anchors_are_read():
    def edit(name, contents):
        if name != "anchor.xml":
            return contents
        formula = (b'<metric id="99" type="POSTDERIVED"><uniq_name>x</uniq_name><dtype>DOUBLE</dtype>'
                   b'<cubepl rowwise=false>1 < 2</cubepl><cubeplaggr cubeplaggrtype=plus>a</cubeplaggr></metric>')
        contents = contents.replace(b"</metrics>", formula + b"</metrics>")
        return gzip.compress(contents.replace(b">lulesh<", b">l\xe9\x1b<"))

    expected = score("-r", LULESH).stdout.replace("  lulesh\n", "  l\\xe9\\x1b\n")
    assert score("-r", edited_copy(LULESH, edit)).stdout == expected


def test_public_files_are_read():
    for profile in SHARED.glob("public/cubex/*/profile*.cubex"):
        assert "ALL" in score("-r", profile).stdout
    for rules in SHARED.glob("public/filters/*/*"):
        assert "ALL-FLT" in score("-f", rules, BTMZ).stdout
    assert {"add", "compute_rhs"} <= removed(SHARED / "public/filters/readex-btmz/scorep.filt", BTMZ)


@pytest.mark.parametrize("contents, message", [
    (None, "No such file"),
    (lambda whole: b"", "is empty"),
    (lambda whole: b"text\n" * 200, "not a CUBE4"),
    (lambda whole: whole[:-9000], "cut short"),
    (lambda whole: whole.replace(b"CUBEX.INDEX", b"CUBEX.INDEY"), "index of the metric 'visits'"),
    (lambda whole: whole.replace(b"</program>", b"</progrem>"), "anchor.xml: line"),
])
def test_bad_profiles_are_named(contents, message):
    if contents:
        Path("bad.cubex").write_bytes(contents(LULESH.read_bytes()))
    errors = score("bad.cubex", status=1).stderr
    assert "bad.cubex" in errors and message in errors


@pytest.mark.parametrize("words, message", [
    (["-s", "size"], "maxbuffer"), (["-c", "-1"], "-c -1"), (["-g", "visits=x"], "visits=x"), (["-z"], "'-z'"),
    (["-g", "bufferpercent=101"], "0 to 100"), (["-f", "absent"], "absent"),
])
def test_bad_options_are_named(words, message):
    assert message in score(*words, LULESH, status=1).stderr
